add_library(taut_problems engineering.cpp grids.cpp kinetics.cpp)
target_link_libraries(taut_problems PUBLIC taut_core PRIVATE fmt::fmt)
