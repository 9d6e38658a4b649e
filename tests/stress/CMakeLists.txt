add_library(stress_seeds OBJECT generator.cpp seeds.cpp trial.cpp)
target_link_libraries(stress_seeds PRIVATE test_main)
target_compile_options(stress_seeds PRIVATE -O1)

taut_test(stress cpu_ways.cpp stress_test.cpp)
find_package(Threads REQUIRED)
target_link_libraries(test_stress PRIVATE stress_seeds Threads::Threads)
target_compile_options(test_stress PRIVATE -O1)

# Its kernels take minutes to compile, so it is built only by name.
if(TAUT_CUDA)
  add_executable(stress_gpu EXCLUDE_FROM_ALL gpu_ways.cu)
  target_link_libraries(stress_gpu PRIVATE stress_seeds gpu_test_main)
endif()
