if(TAUT_CUDA)
  add_executable(bench_vectors vectors.cu)
  target_link_libraries(bench_vectors PRIVATE taut::taut)
endif()
