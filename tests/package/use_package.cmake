# Gives a user's project taut by ROUTE, then builds and runs the project under WORK, with the compiler CXX.
#   install, cpack  from the build folder BUILD
#   fetch           from the last commit of the checkout SOURCE, which the project then builds for itself
# WITH_GPU adds a .cu file, for ARCHITECTURE. COMPILE_ONLY stops before anything needs the library.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
set(options -DCMAKE_PREFIX_PATH=${WORK}/taut)
if(ROUTE STREQUAL "install")
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/taut)
elseif(ROUTE STREQUAL "cpack")
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -G TGZ -B ${WORK} -D CPACK_PACKAGE_FILE_NAME=taut)
  file(ARCHIVE_EXTRACT INPUT ${WORK}/taut.tar.gz DESTINATION ${WORK})
else()
  set(options -DTAUT_URL=file://${SOURCE} -DTAUT_CUDA=${WITH_GPU})
endif()
if(ARCHITECTURE)
  list(APPEND options -DCMAKE_CUDA_ARCHITECTURES=${ARCHITECTURE})
endif()

file(COPY ${CMAKE_CURRENT_LIST_DIR}/project DESTINATION ${WORK})
run(${CMAKE_COMMAND} -S ${WORK}/project -B ${WORK}/build -DCMAKE_CXX_COMPILER=${CXX} -DWITH_GPU=${WITH_GPU} ${options})
if(COMPILE_ONLY)
  run(${CMAKE_COMMAND} --build ${WORK}/build --target model)
else()
  run(${CMAKE_COMMAND} --build ${WORK}/build)
  run(${CMAKE_CTEST_COMMAND} --test-dir ${WORK}/build --output-on-failure --no-tests=error)
endif()
