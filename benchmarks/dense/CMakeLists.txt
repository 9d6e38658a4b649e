if(TAUT_CUDA)
  add_executable(bench_dense dense.cu)
  target_link_libraries(bench_dense PRIVATE taut::taut CUDA::cublas CUDA::cusolver)
endif()
