find_library(FFTW_LIBRARY fftw3)
if(NOT TARGET parallel_peer OR NOT FFTW_LIBRARY)
  return()
endif()

add_executable(bench_ranks ranks.cpp)
target_include_directories(bench_ranks PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(bench_ranks PRIVATE harness parallel_peer taut_catalogue ${FFTW_LIBRARY})
set_target_properties(bench_ranks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
