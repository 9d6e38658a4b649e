# A user's project, which knows taut only as an installed package, or by the git URL in TAUT_URL.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES CXX)
if(TAUT_URL)
  include(FetchContent)
  FetchContent_Declare(taut GIT_REPOSITORY ${TAUT_URL} GIT_TAG HEAD)
  FetchContent_MakeAvailable(taut)
else()
  find_package(taut REQUIRED)
endif()
enable_testing()

# The model apart, so that it can be compiled without building the library.
add_library(model OBJECT on_cpu.cpp)
set_target_properties(model PROPERTIES OPTIMIZE_DEPENDENCIES ON)
target_link_libraries(model PUBLIC taut::taut taut::problems)

add_executable(on_cpu)
target_link_libraries(on_cpu PRIVATE model)
add_test(NAME on_cpu COMMAND on_cpu)

if(WITH_GPU)
  enable_language(CUDA)
  add_executable(on_gpu on_gpu.cu)
  target_link_libraries(on_gpu PRIVATE taut::taut taut::problems)
  add_test(NAME on_gpu COMMAND on_gpu)
  set_tests_properties(on_gpu PROPERTIES SKIP_RETURN_CODE 77)
endif()
