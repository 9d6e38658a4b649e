taut_test(problems published.cpp)
target_link_libraries(test_problems PRIVATE taut_catalogue)

if(TARGET peers)
  taut_test(against_sundials sundials.cpp)
  target_link_libraries(test_against_sundials PRIVATE taut_catalogue peers)
endif()
