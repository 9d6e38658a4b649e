execute_process(
  COMMAND ${CXX} -std=c++23 -fsyntax-only -I${INCLUDE} -D${MACRO} ${CMAKE_CURRENT_LIST_DIR}/models.cpp
  RESULT_VARIABLE failed ERROR_VARIABLE printed)
string(REGEX MATCHALL "error: " errors "${printed}")
string(REGEX MATCHALL "\n" lines "${printed}")
list(LENGTH errors errors)
list(LENGTH lines lines)
string(FIND "${printed}" "${TEXT}" place)

if(TEXT STREQUAL "")
  if(failed)
    message(FATAL_ERROR "A model with no mistake was refused:\n${printed}")
  endif()
elseif(NOT errors EQUAL 1 OR lines GREATER 35 OR place EQUAL -1)
  message(FATAL_ERROR "Expected one error of at most 35 lines with `${TEXT}`, but got:\n${printed}")
endif()
