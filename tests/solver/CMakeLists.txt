file(GLOB sources CONFIGURE_DEPENDS *.cpp)
taut_test(solver ${sources})
# Many small models, each solved in microseconds: optimizing them would only lengthen the build.
target_compile_options(test_solver PRIVATE -O0)

taut_gpu_test(solve_gpu solve_gpu.cu)
taut_gpu_test(ensemble_gpu ensemble_gpu.cu)
