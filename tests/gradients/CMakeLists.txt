taut_test(gradients forward.cpp adjoint.cpp ensembles.cpp)
target_compile_options(test_gradients PRIVATE -O0)
if(TARGET cvodes_peer)
  target_sources(test_gradients PRIVATE sundials.cpp)
  target_link_libraries(test_gradients PRIVATE SUNDIALS::cvodes cvodes_peer)
endif()

taut_gpu_test(gradients_gpu device.cu)
