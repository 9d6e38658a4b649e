file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.cu)
add_library(taut_gpu ${sources})
set_target_properties(taut_gpu PROPERTIES POSITION_INDEPENDENT_CODE ON)
# nvcc 13.0 knows no later standard, so the headers that it reads keep to this one.
target_compile_features(taut_gpu PUBLIC cuda_std_20)
target_link_libraries(taut_gpu
  PUBLIC taut_core CUDA::cudart_static
  PRIVATE fmt::fmt CUDA::cublas CUDA::cusparse CUDA::cusolver)
target_link_libraries(taut INTERFACE taut_gpu)
