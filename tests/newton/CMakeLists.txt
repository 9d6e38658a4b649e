taut_test(newton systems.cpp)
