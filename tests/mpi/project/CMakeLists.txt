# A user's project, which knows taut only as an installed package.
cmake_minimum_required(VERSION 4.4)
project(user LANGUAGES CXX)

find_package(taut REQUIRED)
if(DEFINED MPI_CXX_FOUND OR TARGET taut::mpi)
  message(FATAL_ERROR "taut looked for MPI without being asked to")
endif()

find_package(taut REQUIRED COMPONENTS mpi)
add_executable(over_mpi over_mpi.cpp)
target_link_libraries(over_mpi PRIVATE taut::mpi)
