cmake_minimum_required(VERSION 3.25)
project(taut VERSION 0.1.0 DESCRIPTION "Stiff ODEs and DAEs on the CPU and the GPU" LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(CheckLanguage)
if(NOT DEFINED TAUT_CUDA)
  check_language(CUDA)
endif()
include(CMakeDependentOption)
set(taut_found_cuda OFF)
if(CMAKE_CUDA_COMPILER)
  set(taut_found_cuda ON)
endif()
option(TAUT_CUDA "Build the GPU back end" ${taut_found_cuda})
option(TAUT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TAUT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TAUT_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TAUT_WERROR "Treat warnings in taut's own files as errors" OFF)

if(TAUT_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 90)
  endif()
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()
find_package(fmt REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(LAPACK REQUIRED)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(KLU REQUIRED)

add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(TAUT_WERROR)
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()

# Headers are included as <taut/solver/...>, here as when installed.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/taut)
foreach(entry taut.hpp linalg solver gpu problems)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${entry} ${PROJECT_BINARY_DIR}/include/taut/${entry} SYMBOLIC)
endforeach()

add_library(taut_core)
set_target_properties(taut_core PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_include_directories(taut_core PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
target_compile_features(taut_core PUBLIC cxx_std_20)
# Without errno, the compiler can share one exp() among the columns of a Jacobian.
target_compile_options(taut_core PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-math-errno>"
  "$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-invalid-constexpr;-Wno-pass-failed>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xcompiler=-fno-math-errno>")
target_link_libraries(taut_core PRIVATE fmt::fmt OpenMP::OpenMP_CXX LAPACK::LAPACK KLU::KLU)

add_library(taut INTERFACE)
add_library(taut::taut ALIAS taut)
target_link_libraries(taut INTERFACE taut_core)

add_subdirectory(linalg)
add_subdirectory(solver)
add_subdirectory(problems)
if(TAUT_CUDA)
  add_subdirectory(gpu)
endif()

if(TAUT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
