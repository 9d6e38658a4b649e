# Compiles the code in README.md and in every page of docs/: `ctest -R docs`. It is neither linked nor run.
#
# To write a page that passes:
# - Fence code with ```cpp, or with ```cuda if only nvcc can take it. Other fences are not checked.
# - A block may mix #include lines, definitions and statements. A definition starts in the first column, with
#   struct, class, template, TAUT_FN, __global__, void or `int main`, and serves the page's later blocks too.
#   Statements go into a function for each block, so their variables do not carry over.
# - given.hpp has <taut/taut.hpp>, a `problem` (Robertson's), t0, t1 and a `stream`. Declare anything else that
#   the code takes for granted in a comment, which the reader does not see:
#
#     <!-- given
#     extern std::vector<double> measured;
#     -->
find_package(Python3 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  message(NOTICE "Python is missing: leaving out the tests of the manual's code.")
  return()
endif()

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/docs/*.md)
set(includes ${PROJECT_BINARY_DIR}/include)
if(TARGET taut_mpi)
  list(APPEND includes ${MPI_CXX_INCLUDE_DIRS})
else()
  list(REMOVE_ITEM pages docs/mpi.md)
endif()
list(TRANSFORM includes PREPEND -I)

function(check_blocks fence source)
  add_test(NAME docs_${fence} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compile_pages.py ${fence} ${CMAKE_CURRENT_BINARY_DIR}/${source}
            README.md ${pages} -- ${ARGN} -w ${includes})
  set_tests_properties(docs_${fence} PROPERTIES LABELS compiler)
endfunction()

check_blocks(cpp pages.cpp ${CMAKE_CXX_COMPILER} -std=c++23 -fsyntax-only)
if(TAUT_CUDA)
  check_blocks(cuda pages.cu ${CMAKE_CUDA_COMPILER} -std=c++20 --expt-relaxed-constexpr -fdevice-syntax-only --ptx
    -o ${CMAKE_CURRENT_BINARY_DIR}/pages.ptx)
endif()
