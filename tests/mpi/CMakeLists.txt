if(NOT TAUT_MPI)
  return()
endif()

add_executable(test_mpi main.cpp failures.cpp forms.cpp ensembles.cpp ring.cpp solves.cpp)
target_link_libraries(test_mpi PRIVATE taut::mpi doctest::doctest)
target_compile_definitions(test_mpi PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(test_mpi PRIVATE -Og)  # The models are tiny, and their time goes to waiting.
foreach(ranks 1 2 3)
  taut_mpi_test(mpi_on_${ranks} ${ranks} $<TARGET_FILE:test_mpi>)
endforeach()

set(user ${CMAKE_CURRENT_BINARY_DIR}/user)
add_test(NAME mpi_package_installs COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${user}/taut)
add_test(NAME mpi_package_builds COMMAND ${CMAKE_CTEST_COMMAND}
  --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/project ${user}/build --build-generator ${CMAKE_GENERATOR}
  --build-options -DCMAKE_PREFIX_PATH=${user}/taut -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
taut_mpi_test(mpi_package_runs 2 ${user}/build/over_mpi)
set_tests_properties(mpi_package_installs PROPERTIES FIXTURES_SETUP mpi_installed RESOURCE_LOCK install_manifest)
set_tests_properties(mpi_package_builds PROPERTIES FIXTURES_REQUIRED mpi_installed FIXTURES_SETUP mpi_built)
set_tests_properties(mpi_package_runs PROPERTIES FIXTURES_REQUIRED mpi_built)
set_tests_properties(mpi_package_installs mpi_package_builds mpi_package_runs PROPERTIES LABELS "mpi;package")
