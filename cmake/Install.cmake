# `cmake --install`, find_package(taut) and CPack.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(parts core problems)
set(header_folders linalg solver problems)
if(TAUT_CUDA)
  list(APPEND parts gpu)
  list(APPEND header_folders gpu)
endif()
foreach(part ${parts})
  set_target_properties(taut_${part} PROPERTIES EXPORT_NAME ${part})
endforeach()
list(TRANSFORM parts PREPEND taut_)

# All that `cmake --install` needs built.
add_custom_target(taut_installable)
add_dependencies(taut_installable ${parts})

install(TARGETS taut ${parts} EXPORT tautTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES taut.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/taut)
install(DIRECTORY ${header_folders} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/taut
  FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh" PATTERN catalogue* EXCLUDE)
install(PROGRAMS problems/chemistry/export_mechanism.py DESTINATION ${CMAKE_INSTALL_DATADIR}/taut)
install(FILES LICENSE TYPE DOC)
if(TAUT_BUILD_COMMAND)
  add_dependencies(taut_installable taut_command)
  install(TARGETS taut_command)
endif()

set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/taut)
install(EXPORT tautTargets NAMESPACE taut:: DESTINATION ${config_folder})
if(TAUT_MPI)
  # Exported apart, so that only a project that asks for the component needs MPI.
  set_target_properties(taut_mpi PROPERTIES EXPORT_NAME mpi)
  add_dependencies(taut_installable taut_mpi)
  install(TARGETS taut_mpi EXPORT tautMpiTargets)
  install(EXPORT tautMpiTargets NAMESPACE taut:: DESTINATION ${config_folder})
  install(DIRECTORY mpi DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/taut FILES_MATCHING PATTERN "*.hpp" PATTERN "*.cuh")
endif()
configure_file(cmake/tautConfig.cmake.in tautConfig.cmake @ONLY)
write_basic_package_version_file(tautConfigVersion.cmake COMPATIBILITY SemanticVersion)
install(FILES ${PROJECT_BINARY_DIR}/tautConfig.cmake ${PROJECT_BINARY_DIR}/tautConfigVersion.cmake
              cmake/FindKLU.cmake
  DESTINATION ${config_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ CACHE STRING "The kinds of package that CPack makes, such as TGZ or DEB")
  set(CPACK_PACKAGE_CONTACT "The taut developers")
  set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "libfmt-dev, libopenblas-dev, libsuitesparse-dev")
  include(CPack)
endif()
