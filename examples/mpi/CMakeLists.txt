if(NOT TAUT_MPI)
  return()
endif()

add_executable(example_mpi_brusselator2d brusselator2d.cpp)
target_link_libraries(example_mpi_brusselator2d PRIVATE taut::mpi)
set_target_properties(example_mpi_brusselator2d PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(TAUT_BUILD_TESTS)
  taut_mpi_test(example_mpi_brusselator2d 3 $<TARGET_FILE:example_mpi_brusselator2d>)
  # The standard problem's reference values.
  set_tests_properties(example_mpi_brusselator2d PROPERTIES PASS_REGULAR_EXPRESSION "u = 0.2398 and v = 1.0974 ")
endif()
