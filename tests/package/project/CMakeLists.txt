# A user's project, which knows taut only as an installed package.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)
find_package(taut REQUIRED)
enable_testing()

add_executable(on_cpu on_cpu.cpp)
target_link_libraries(on_cpu PRIVATE taut::taut taut::problems)
add_test(NAME on_cpu COMMAND on_cpu)

if(WITH_GPU)
  enable_language(CUDA)
  add_executable(on_gpu on_gpu.cu)
  target_link_libraries(on_gpu PRIVATE taut::taut taut::problems)
  add_test(NAME on_gpu COMMAND on_gpu)
  set_tests_properties(on_gpu PROPERTIES SKIP_RETURN_CODE 77)
endif()
