# `./dev test` installs Cantera into .venv.
function(has_cantera result python)
  execute_process(COMMAND ${python} -c "import cantera" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(CANTERA_PYTHON python3 HINTS ${PROJECT_SOURCE_DIR}/.venv/bin VALIDATOR has_cantera)
if(NOT CANTERA_PYTHON)
  message(NOTICE "No Python has Cantera: leaving out the chemistry tests. `./dev test` installs it.")
  return()
endif()

add_test(NAME chemistry_references COMMAND ${CANTERA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/write_references.py)
add_test(NAME chemistry_refusals COMMAND ${CANTERA_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/refusals.py)
set_tests_properties(chemistry_references chemistry_refusals PROPERTIES
  LABELS chemistry ENVIRONMENT "PYTHONPATH=${PROJECT_SOURCE_DIR}/problems/chemistry;OPENBLAS_NUM_THREADS=1")
set_tests_properties(chemistry_references PROPERTIES FIXTURES_SETUP cantera)

taut_test(chemistry host.cpp)
set_tests_properties(chemistry PROPERTIES
  LABELS chemistry FIXTURES_REQUIRED cantera ENVIRONMENT OPENBLAS_NUM_THREADS=1)

if(TAUT_CUDA)
  taut_gpu_test(chemistry_gpu device.cu)
  set_tests_properties(chemistry_gpu PROPERTIES LABELS "chemistry;gpu" FIXTURES_REQUIRED cantera)
endif()
