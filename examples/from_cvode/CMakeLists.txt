taut_example(with_taut.cpp)

enable_language(C)  # Debian's SUNDIALS looks for OpenMP and MPI in C.
find_package(SUNDIALS QUIET)
if(SUNDIALS_FOUND)
  taut_example(with_cvode.cpp SUNDIALS::cvode)
endif()
