taut_test(newton krylov.cpp patterns.cpp systems.cpp)
taut_gpu_test(newton_gpu device.cu)
