taut_test(gradients forward.cpp adjoint.cpp ensembles.cpp)
target_compile_options(test_gradients PRIVATE -O0)
