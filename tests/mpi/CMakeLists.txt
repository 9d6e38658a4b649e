if(NOT TAUT_MPI)
  return()
endif()

add_library(mpi_test_main OBJECT main.cpp)
target_link_libraries(mpi_test_main PUBLIC taut::mpi doctest::doctest)
target_compile_definitions(mpi_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# The models are tiny, and their time goes to waiting.
target_compile_options(mpi_test_main PUBLIC $<$<COMPILE_LANGUAGE:CXX>:-Og> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-O0>)

add_executable(test_mpi ensembles.cpp failures.cpp forms.cpp ring.cpp solves.cpp)
target_link_libraries(test_mpi PRIVATE mpi_test_main)
taut_compile_as_one(test_mpi)
foreach(ranks 1 2 3)
  taut_mpi_test(mpi_on_${ranks} ${ranks} $<TARGET_FILE:test_mpi>)
endforeach()

if(TAUT_CUDA)
  add_executable(test_mpi_gpu device.cu)
  target_include_directories(test_mpi_gpu PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(test_mpi_gpu PRIVATE mpi_test_main)
  taut_mpi_test(mpi_gpu 3 $<TARGET_FILE:test_mpi_gpu>)
  set_tests_properties(mpi_gpu PROPERTIES LABELS "mpi;gpu" SKIP_REGULAR_EXPRESSION "skipped: no GPU")
endif()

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
