add_library(taut_problems catalogue.cpp chemistry/mechanism.cpp engineering.cpp grids.cpp kinetics.cpp)
add_library(taut::problems ALIAS taut_problems)
target_link_libraries(taut_problems PUBLIC taut_core PRIVATE fmt::fmt)

# Every problem with every method. Built only for what links it.
add_library(taut_catalogue STATIC EXCLUDE_FROM_ALL
  catalogue/engineering.cpp catalogue/grids.cpp catalogue/kinetics.cpp catalogue/robertson.cpp catalogue/solve.cpp)
target_link_libraries(taut_catalogue PUBLIC taut_problems)

if(TAUT_CUDA)
  add_library(taut_gpu_catalogue STATIC EXCLUDE_FROM_ALL catalogue/solve_on_gpu.cu)
  target_link_libraries(taut_gpu_catalogue PUBLIC taut_problems taut::taut)
endif()
