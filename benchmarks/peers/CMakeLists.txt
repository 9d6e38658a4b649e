# Debian's SUNDIALS looks for OpenMP and MPI in C.
enable_language(C)
find_package(SUNDIALS QUIET GLOBAL)
if(NOT SUNDIALS_FOUND)
  message(NOTICE "SUNDIALS is missing: leaving out the tests and benchmarks that compare with it.")
  return()
endif()

add_library(peers STATIC cvode.cpp ensemble.cpp handles.cpp host_solver.cpp ida.cpp reactor.cpp standard.cpp)
target_include_directories(peers PUBLIC ..)
target_link_libraries(peers
  PUBLIC taut_problems
  PRIVATE fmt::fmt OpenMP::OpenMP_CXX SUNDIALS::cvode SUNDIALS::ida SUNDIALS::sunlinsolklu)

if(TAUT_MPI AND TAUT_BUILD_BENCHMARKS AND TARGET SUNDIALS::nvecparallel)
  add_library(parallel_peer STATIC parallel_cvode.cpp)
  target_link_libraries(parallel_peer PUBLIC peers taut::mpi PRIVATE SUNDIALS::cvode SUNDIALS::nvecparallel)
endif()

# CVODES has CVODE's functions too, under the same names, so a program must list SUNDIALS::cvodes itself to put
# it first.
add_library(cvodes_peer OBJECT cvodes.cpp)
target_link_libraries(cvodes_peer PUBLIC peers PRIVATE SUNDIALS::cvodes)

if(TAUT_CUDA AND TARGET SUNDIALS::cvode_fused_cuda)
  add_library(cuda_peers STATIC cuda_ensemble.cu cuda_grid.cu)
  target_compile_definitions(cuda_peers PUBLIC PEERS_HAVE_CUDA=true DISABLE_CUSOLVER_DEPRECATED)
  # The fused kernels must be linked ahead of the stubs that CVODE brings.
  target_link_libraries(cuda_peers
    PUBLIC peers taut::taut
    PRIVATE $<LINK_LIBRARY:WHOLE_ARCHIVE,SUNDIALS::cvode_fused_cuda_static>
            SUNDIALS::cvode SUNDIALS::nveccuda SUNDIALS::sunlinsolcusolversp)
else()
  add_library(cuda_peers INTERFACE)
  target_compile_definitions(cuda_peers INTERFACE PEERS_HAVE_CUDA=false)
  target_link_libraries(cuda_peers INTERFACE peers)
endif()
