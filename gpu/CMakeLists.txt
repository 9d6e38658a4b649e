file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
add_library(taut_gpu ${sources})
set_target_properties(taut_gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
# CMake 3.25.1, which Debian 12 ships, does not know cuda_std_20.
target_compile_options(taut_gpu PUBLIC $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
target_link_libraries(taut_gpu
  PUBLIC taut_core CUDA::cudart_static
  PRIVATE fmt::fmt CUDA::cublas CUDA::cusparse CUDA::cusolver)
target_link_libraries(taut INTERFACE taut_gpu)
