if(TAUT_BUILD_COMMAND)
  find_package(nlohmann_json REQUIRED)
  taut_test(command command.cpp)
  target_link_libraries(test_command PRIVATE nlohmann_json::nlohmann_json)
  target_compile_definitions(test_command PRIVATE
    COMMAND="$<TARGET_FILE:taut_command>" SCRATCH="${CMAKE_CURRENT_BINARY_DIR}/scratch"
    INTERRUPT="'${CMAKE_CURRENT_SOURCE_DIR}/interrupt.sh'")
  add_dependencies(test_command taut_command)
endif()
