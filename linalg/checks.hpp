// Checks on the arguments of vector and matrix operations. Each throws an InputError.
#pragma once

#include <taut/linalg/error.hpp>

#include <cstddef>
#include <initializer_list>

namespace taut::detail {

[[noreturn]] void refuse_length(const char* operation, long long expected, long long actual);
[[noreturn]] void refuse_index(const char* operation, int index, int size);
[[noreturn]] void refuse_range(int first, int count, int size);

/// The number of elements in `count` matrices, which must fit an int as a space's size does.
int element_count(int rows, int cols, int count);

/// The length of a copy. Out of line, since GCC would else warn of bounds on paths that the check rules out.
std::size_t common_length(const char* operation, int expected, std::size_t actual);

template <class... Lengths>
void check_lengths(const char* operation, long long expected, Lengths... lengths) {
  for (const long long actual : {static_cast<long long>(lengths)...}) {
    if (actual != expected) refuse_length(operation, expected, actual);
  }
}

inline void check_index(const char* operation, int index, int size) {
  if (index < 0 || index >= size) refuse_index(operation, index, size);
}

}  // namespace taut::detail
