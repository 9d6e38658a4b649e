if(NOT TARGET peers)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(harness STATIC
  ../harness/command.cpp ../harness/ladder.cpp ../harness/main.cpp ../harness/python.cpp ../harness/report.cpp)
target_compile_definitions(harness PRIVATE PEER_SCRIPTS="${PROJECT_SOURCE_DIR}/benchmarks/peers"
  EXPORT_SCRIPT="${PROJECT_SOURCE_DIR}/problems/chemistry/export_mechanism.py")
target_link_libraries(harness PUBLIC peers fmt::fmt PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

function(taut_workload source)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE harness ${ARGN})
endfunction()

taut_workload(small.cpp taut_catalogue)
taut_workload(knots.cpp)
taut_workload(ignition.cpp)
taut_workload(sweeps.cpp)
taut_workload(../wide/wide.cpp SUNDIALS::cvodes cvodes_peer)
taut_workload(gradients.cpp SUNDIALS::cvodes cvodes_peer)

find_library(FFTW_LIBRARY fftw3)
if(FFTW_LIBRARY)
  taut_workload(grids.cpp taut_catalogue ${FFTW_LIBRARY})
else()
  message(NOTICE "FFTW is missing: leaving out benchmark C2, whose reference needs it.")
endif()

if(TAUT_CUDA)
  taut_workload(gpu_grids.cu taut::taut cuda_peers CUDA::cufft)
  taut_workload(gpu_flow.cu taut::taut)
  target_sources(bench_gpu_flow PRIVATE flow.cpp)
  taut_workload(gpu_sweeps.cu taut::taut cuda_peers)
endif()
