taut_test(newton krylov.cpp patterns.cpp solves.cpp systems.cpp)
taut_gpu_test(newton_gpu device.cu)
