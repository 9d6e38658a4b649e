# The linker keeps one copy of each template. With nvcc's file first and unoptimized, its copies are the ones
# that the optimized code of the other file and of the library call.
if(TAUT_CUDA)
  taut_test(linking by_nvcc.cu by_host_compiler.cpp)
  target_link_libraries(test_linking PRIVATE taut::taut)
  set_source_files_properties(by_nvcc.cu PROPERTIES COMPILE_OPTIONS -Xcompiler=-O0)
endif()
