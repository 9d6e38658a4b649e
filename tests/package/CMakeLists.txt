set(architecture "")
if(TAUT_CUDA)
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
endif()

function(package_test route with_gpu)
  add_test(NAME package_by_${route} COMMAND ${CMAKE_COMMAND}
    -DROUTE=${route} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/${route}
    -DGENERATOR=${CMAKE_GENERATOR} -DCXX=${CMAKE_CXX_COMPILER} -DWITH_GPU=${with_gpu} -DARCHITECTURE=${architecture}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/use_package.cmake)
  set_tests_properties(package_by_${route} PROPERTIES LABELS package RESOURCE_LOCK install_manifest)
endfunction()

package_test(install ${TAUT_CUDA})
package_test(cpack OFF)  # A project without CUDA must be able to use a package that has it.
