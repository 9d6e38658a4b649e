find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(taut_command files.cpp main.cpp members.cpp plot.cpp request.cpp run.cpp sweep.cpp)
if(TAUT_CUDA)
  target_sources(taut_command PRIVATE sweep_on_gpu.cu)
endif()
set_target_properties(taut_command PROPERTIES OUTPUT_NAME taut RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_compile_definitions(taut_command PRIVATE TAUT_VERSION="${PROJECT_VERSION}" TAUT_WITH_GPU=$<BOOL:${TAUT_CUDA}>)
target_link_libraries(taut_command PRIVATE
  taut_catalogue $<TARGET_NAME_IF_EXISTS:taut_gpu_catalogue> fmt::fmt CLI11::CLI11 nlohmann_json::nlohmann_json)
