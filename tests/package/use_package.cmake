# Puts taut under WORK by ROUTE (install or cpack), then builds and runs a user's project against it.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${WORK})
if(ROUTE STREQUAL "install")
  run(${CMAKE_COMMAND} --install ${BUILD} --prefix ${WORK}/taut)
else()
  run(${CMAKE_CPACK_COMMAND} --config ${BUILD}/CPackConfig.cmake -G TGZ -B ${WORK} -D CPACK_PACKAGE_FILE_NAME=taut)
  file(ARCHIVE_EXTRACT INPUT ${WORK}/taut.tar.gz DESTINATION ${WORK})
endif()

file(COPY ${CMAKE_CURRENT_LIST_DIR}/project DESTINATION ${WORK})
run(${CMAKE_COMMAND} -S ${WORK}/project -B ${WORK}/build -G ${GENERATOR} -DCMAKE_PREFIX_PATH=${WORK}/taut
    -DCMAKE_CXX_COMPILER=${CXX} -DWITH_GPU=${WITH_GPU} "-DCMAKE_CUDA_ARCHITECTURES=${ARCHITECTURE}")
run(${CMAKE_COMMAND} --build ${WORK}/build)
run(${CMAKE_CTEST_COMMAND} --test-dir ${WORK}/build --output-on-failure --no-tests=error)
