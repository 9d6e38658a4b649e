# mistake(MACRO TEXT): with the macro, models.cpp must get one short error with this text. Empty text: no error.
function(mistake macro text)
  add_test(NAME mistake_${macro} COMMAND ${CMAKE_COMMAND} -DCXX=${CMAKE_CXX_COMPILER} -DMACRO=${macro} "-DTEXT=${text}"
    -DINCLUDE=${PROJECT_BINARY_DIR}/include -P ${CMAKE_CURRENT_SOURCE_DIR}/compile.cmake)
  set_tests_properties(mistake_${macro} PROPERTIES LABELS compiler)
endfunction()

mistake(not_made "")
mistake(no_size "static constexpr int size")
mistake(rhs_without_p "rhs(auto t, auto y, auto p, auto dy) const")
mistake(rhs_without_const "mind the const")
mistake(mass_without_t "mass(auto t, auto v, auto p, auto out) const")
mistake(initial_without_const "initial(auto p, auto y) const")
mistake(on_jump_without_k "on_jump(int k, auto t, auto y, auto p) const")
mistake(on_event_without_k "on_event(int k, auto t, auto y, auto p) const")
mistake(event_without_count "static constexpr int events")
mistake(gpu_from_cpp "rename this one to .cu")
