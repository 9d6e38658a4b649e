#include <taut/linalg/checks.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>

namespace taut::detail {

void refuse_length(const char* operation, long long expected, long long actual) {
  throw InputError(fmt::format("{}: the lengths {} and {} differ; give arguments of one length", operation,
                               expected, actual));
}

std::size_t common_length(const char* operation, int expected, std::size_t actual) {
  check_lengths(operation, expected, actual);
  return actual;
}

void refuse_index(const char* operation, int index, int size) {
  throw InputError(fmt::format("{}: index {} is out of range; it must be at least 0 and below {}", operation,
                               index, size));
}

void refuse_range(int first, int count, int size) {
  throw InputError(fmt::format("slice: {} elements from index {} do not lie within a vector of length {}",
                               count, first, size));
}

int element_count(int rows, int cols, int count) {
  if (const int least = std::min({rows, cols, count}); least < 0) {
    throw InputError(fmt::format("a size of {} was given; sizes must be 0 or more", least));
  }
  // An empty matrix still has results, such as its rank, that are stored for each of a batch.
  if (1.0 * std::max(rows, 1) * std::max(cols, 1) * std::max(count, 1) > std::numeric_limits<int>::max()) {
    throw InputError(
        fmt::format("{} x {} x {} elements are more than 2^31 - 1; split the batch, or use a sparse matrix",
                    rows, cols, count));
  }
  return rows * cols * count;
}

}  // namespace taut::detail
