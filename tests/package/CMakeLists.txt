set(architecture "")
if(TAUT_CUDA)
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
endif()

function(package_test route)
  add_test(NAME package_by_${route} COMMAND ${CMAKE_COMMAND}
    -DROUTE=${route} -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${route}
    -DCXX=${CMAKE_CXX_COMPILER} ${ARGN} -P ${CMAKE_CURRENT_SOURCE_DIR}/use_package.cmake)
  set_tests_properties(package_by_${route} PROPERTIES
    LABELS package RESOURCE_LOCK install_manifest ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endfunction()

package_test(install -DWITH_GPU=${TAUT_CUDA} -DARCHITECTURE=${architecture})
package_test(cpack -DWITH_GPU=OFF)  # A project without CUDA must be able to use a package that has it.
if(EXISTS ${PROJECT_SOURCE_DIR}/.git)
  package_test(fetch -DWITH_GPU=OFF -DCOMPILE_ONLY=ON)  # A second build of the library would take minutes.
endif()
