taut_test(stress generator.cpp stress_test.cpp trial.cpp)
find_package(Threads REQUIRED)
target_link_libraries(test_stress PRIVATE Threads::Threads)
target_compile_options(test_stress PRIVATE -O1)
