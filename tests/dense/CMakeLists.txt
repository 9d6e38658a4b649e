# These compile four element types, and spend little time running.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O1> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O1>)

add_library(dense_oracle OBJECT oracle.cpp)
target_link_libraries(dense_oracle PRIVATE taut_core)

taut_test(dense host.cpp $<TARGET_OBJECTS:dense_oracle>)
taut_gpu_test(dense_gpu device.cu $<TARGET_OBJECTS:dense_oracle>)
