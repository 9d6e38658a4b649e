# These compile four element types, and spend little time running.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O1> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O1>)

taut_test(vectors host.cpp)
taut_gpu_test(vectors_gpu device.cu)
if(TAUT_CUDA)
  taut_test(missing_gpu missing_gpu.cpp)
  target_link_libraries(test_missing_gpu PRIVATE taut::taut)
  set_tests_properties(missing_gpu PROPERTIES ENVIRONMENT CUDA_VISIBLE_DEVICES=-1)
endif()
