taut_test(sparse host.cpp)
taut_gpu_test(sparse_gpu device.cu)
