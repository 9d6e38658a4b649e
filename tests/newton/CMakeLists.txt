taut_test(newton krylov.cpp patterns.cpp systems.cpp)
