file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(taut_mpi ${sources})
add_library(taut::mpi ALIAS taut_mpi)
set_target_properties(taut_mpi PROPERTIES POSITION_INDEPENDENT_CODE ON)
# taut uses the C interface alone. The C++ one has left the standard, and does not compile cleanly.
target_compile_definitions(taut_mpi PUBLIC OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(taut_mpi PUBLIC taut MPI::MPI_CXX PRIVATE fmt::fmt)

# Compiles and lints a target's files as one, since their time goes to the headers that they share.
function(taut_compile_as_one target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
endfunction()
taut_compile_as_one(taut_mpi)

# taut_mpi_test(NAME RANKS PROGRAM [ARGUMENT...]) runs a program on this machine alone, with more ranks than cores
# if need be, and also as root. MPI's own leaks would fail it under the sanitizers.
function(taut_mpi_test name ranks program)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS}
    ${program} ${MPIEXEC_POSTFLAGS} ${ARGN})
  set(environment OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 ASAN_OPTIONS=detect_leaks=0
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_mpi_yield_when_idle=1
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe)
  # A rank that loses its core to another test holds up all the others.
  set_tests_properties(${name} PROPERTIES LABELS mpi TIMEOUT 300 RUN_SERIAL ON ENVIRONMENT "${environment}")
endfunction()
