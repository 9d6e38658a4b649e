#include <taut/linalg/error.hpp>
#include <taut/linalg/sparse_pattern.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <numeric>
#include <utility>

namespace taut {
namespace {

void check_shape(int rows, int columns, std::size_t entries) {
  if (rows < 0 || columns < 0) {
    throw InputError(
        fmt::format("a sparse matrix cannot be {} by {}; give sizes of 0 or more", rows, columns));
  }
  if (entries > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
    throw InputError(fmt::format("{} entries are too many for 32-bit indices; split the matrix", entries));
  }
}

}  // namespace

// The messages say "line", since a CSC matrix passes its columns as rows.
SparsePattern::SparsePattern(int rows, int columns, std::vector<int> starts, std::vector<int> indices)
    : columns_(columns), starts_(std::move(starts)), indices_(std::move(indices)) {
  check_shape(rows, columns, indices_.size());
  detail::require_count(std::ssize(starts_), rows + 1LL, "the starts of a sparse matrix");
  if (starts_.front() != 0 || starts_.back() != nonzeros() || !std::ranges::is_sorted(starts_)) {
    throw InputError(
        fmt::format("the starts of a sparse matrix must go from 0 to its {} entries and never fall; these go "
                    "from {} to {}",
                    nonzeros(), starts_.front(), starts_.back()));
  }
  for (int i = 0; i < rows; ++i) {
    int previous = -1;
    for (const int index : row(i)) {
      if (index < 0 || index >= columns) {
        throw InputError(
            fmt::format("line {} of a sparse matrix has the index {}; indices count from 0 and stay below {}",
                        i, index, columns));
      }
      if (index <= previous) {
        throw InputError(
            fmt::format("line {} of a sparse matrix has the index {} after {}; sort each line and merge "
                        "repeats, or build the matrix from triplets",
                        i, index, previous));
      }
      previous = index;
    }
  }
}

SparsePattern::SparsePattern(int rows, int columns, std::span<const Position> positions) : columns_(columns) {
  check_shape(rows, columns, positions.size());
  starts_.assign(static_cast<std::size_t>(rows) + 1, 0);
  for (const auto [i, j] : positions) {
    if (i < 0 || i >= rows || j < 0 || j >= columns) {
      throw InputError(fmt::format("the entry ({}, {}) lies outside a {} by {} matrix; indices count from 0",
                                   i, j, rows, columns));
    }
    ++starts_[i + 1];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  std::vector<int> by_row(positions.size());
  std::vector<int> ends = starts_;
  for (const auto [i, j] : positions) by_row[ends[i]++] = j;

  indices_.reserve(by_row.size());
  auto first = by_row.begin();
  for (int i = 0; i < rows; ++i) {
    const auto last = by_row.begin() + ends[i];
    std::sort(first, last);
    indices_.insert(indices_.end(), first, std::unique(first, last));
    starts_[i + 1] = nonzeros();
    first = last;
  }
}

int SparsePattern::find(int row, int column) const {
  if (row < 0 || row >= rows()) return -1;
  const std::span<const int> line = this->row(row);
  const auto found = std::ranges::lower_bound(line, column);
  if (found == line.end() || *found != column) return -1;
  return starts_[row] + static_cast<int>(found - line.begin());
}

SparsePattern SparsePattern::transposed() const {
  std::vector<Position> positions;
  positions.reserve(indices_.size());
  for (int i = 0; i < rows(); ++i) {
    for (const int j : row(i)) positions.push_back({j, i});
  }
  return {columns(), rows(), positions};
}

namespace detail {

void require_same(const SparsePattern& given, const SparsePattern& analysed) {
  if (&given == &analysed || given == analysed) return;
  throw InputError("this matrix has another pattern than the one that was analysed; set up anew for it");
}

void require_square(const SparsePattern& pattern, const char* what) {
  if (pattern.rows() == pattern.columns()) return;
  throw InputError(
      fmt::format("{} needs a square matrix, and this is {} by {}", what, pattern.rows(), pattern.columns()));
}

void require_count(long long given, long long needed, const char* what) {
  if (given != needed) throw InputError(fmt::format("{} must number {}, not {}", what, needed, given));
}

}  // namespace detail
}  // namespace taut
