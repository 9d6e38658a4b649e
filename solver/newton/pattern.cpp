#include <taut/linalg/host_space.hpp>
#include <taut/solver/newton/pattern.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <iterator>
#include <numeric>

namespace taut::newton {
namespace {

constexpr int min_rows_per_task = 4096;
constexpr int max_tasks = 64;

std::vector<int> count_from(int first, int count) {
  std::vector<int> numbers(count);
  std::ranges::iota(numbers, first);
  return numbers;
}

/// Consecutive rows of a pattern.
struct Strip {
  std::vector<int> ends;
  std::vector<int> columns;
};

std::optional<Strip> trace_strip(int size, const std::vector<int>& rows, std::size_t max_entries,
                                 const Recorder& record) {
  ad::Tape tape(size, max_entries);
  record({rows.data(), static_cast<int>(rows.size())}, tape);
  if (tape.exhausted()) return {};
  Strip strip{tape.row_ends(), std::vector<int>(tape.entries().size())};
  std::ranges::transform(tape.entries(), strip.columns.begin(), &ad::Term::node);
  return strip;
}

bool differ(double a, double b) { return a != b && !(std::isnan(a) && std::isnan(b)); }

/// Given on which blocks of 2 `width` variables each row depends, finds on which halves of them it does.
SparsePattern halve_blocks(const SparsePattern& blocks, int width, const std::vector<double>& base,
                           const Prober& probe) {
  const int size = blocks.rows();
  const int halves = (size - 1) / width + 1;
  const Colouring colouring = colour_columns(blocks);
  std::vector<SparsePattern::Position> found;
  std::vector<double> steps(size);
  for (int colour = 0; colour < colouring.count(); ++colour) {
    for (int side = 0; side < 2; ++side) {
      for (int j = 0; j < size; ++j) {
        const int half = j / width;
        steps[j] = half % 2 == side && colouring.colours[half / 2] == colour ? scramble(j) : 0;
      }
      const std::vector<double> moved = probe(steps);
      for (int k = colouring.starts[colour]; k < colouring.starts[colour + 1]; ++k) {
        const auto [row, block] = colouring.positions[k];
        const int half = 2 * block + side;
        if (half < halves && differ(moved[row], base[row])) found.push_back({row, half});
      }
    }
  }
  return {size, halves, found};
}

/// Whether to stop halving: the blocks are nearly all in use, or colouring them would take too long.
bool too_dense(const SparsePattern& blocks, int width, std::size_t max_entries) {
  const auto budget = static_cast<double>(max_entries);
  const double entries = blocks.nonzeros();
  if (blocks.columns() >= 256 && 2 * entries > 1.0 * blocks.rows() * blocks.columns() &&
      entries * width > 2 * budget) {
    return true;
  }
  double longest = 0;
  for (int i = 0; i < blocks.rows(); ++i) longest = std::max<double>(longest, std::ssize(blocks.row(i)));
  return entries > budget || longest * blocks.rows() > 4 * budget;
}

}  // namespace

SparsePattern diagonal_pattern(int size) {
  return {size, size, count_from(0, size + 1), count_from(0, size)};
}

SparsePattern unite(const SparsePattern& a, const SparsePattern& b) {
  std::vector<int> starts(a.rows() + 1);
  std::vector<int> columns;
  columns.reserve(std::max(a.nonzeros(), b.nonzeros()));
  for (int i = 0; i < a.rows(); ++i) {
    std::ranges::set_union(a.row(i), b.row(i), std::back_inserter(columns));
    starts[i + 1] = static_cast<int>(columns.size());
  }
  return {a.rows(), a.columns(), std::move(starts), std::move(columns)};
}

std::optional<SparsePattern> trace_pattern(int size, std::size_t max_entries, bool independent,
                                           const Recorder& record) {
  const int tasks = independent ? std::clamp(size / min_rows_per_task, 1, max_tasks) : 1;
  const auto edge = [&](int k) { return static_cast<int>(static_cast<long long>(size) * k / tasks); };
  // A strip may hold more than its share of the entries: a dense row, say.
  const std::size_t share = std::min(max_entries, max_entries / tasks + std::size_t{8} * size);
  std::vector<std::optional<Strip>> strips(tasks);
  detail::run_tasks(tasks, [&](int k) {
    strips[k] = trace_strip(size, count_from(edge(k), edge(k + 1) - edge(k)), share, record);
  });

  std::size_t entries = 0;
  for (const auto& strip : strips) entries += strip ? strip->columns.size() : max_entries + 1;
  if (entries > max_entries) return {};
  std::vector<int> starts{0};
  std::vector<int> columns;
  starts.reserve(size + 1);
  columns.reserve(entries);
  for (const auto& strip : strips) {
    if (!strip) return {};
    for (const int end : strip->ends) starts.push_back(static_cast<int>(columns.size()) + end);
    columns.insert(columns.end(), strip->columns.begin(), strip->columns.end());
  }
  return SparsePattern(size, size, std::move(starts), std::move(columns));
}

std::optional<SparsePattern> probe_pattern(int size, std::size_t max_entries, const Prober& probe) {
  const std::vector<double> base = probe(std::vector<double>(size));
  SparsePattern blocks(size, 1, count_from(0, size + 1), std::vector<int>(size));
  for (int width = static_cast<int>(std::bit_ceil(static_cast<unsigned>(size)) / 2); width > 0; width /= 2) {
    blocks = halve_blocks(blocks, width, base, probe);
    if (too_dense(blocks, width, max_entries)) return {};
  }
  return blocks;
}

std::vector<int> long_rows(const SparsePattern& pattern) {
  const double limit = 32 + 8.0 * pattern.nonzeros() / pattern.rows();
  std::vector<int> rows;
  for (int i = 0; i < pattern.rows(); ++i) {
    if (static_cast<double>(pattern.row(i).size()) > limit) rows.push_back(i);
  }
  return rows;
}

Colouring colour_columns(const SparsePattern& pattern, const std::vector<int>& skipped_rows) {
  std::vector<char> skipped(pattern.rows());
  for (const int i : skipped_rows) skipped[i] = 1;
  const SparsePattern by_columns = pattern.transposed();

  // Greedy: each column takes the first colour that none of its neighbours has.
  std::vector<int> colours(pattern.columns());
  std::vector<int> barred_for;
  std::vector<int> starts{0};
  for (int j = 0; j < pattern.columns(); ++j) {
    int entries = 0;
    for (const int i : by_columns.row(j)) {
      if (skipped[i] != 0) continue;
      ++entries;
      for (const int neighbour : pattern.row(i)) {
        if (neighbour >= j) break;
        barred_for[colours[neighbour]] = j;
      }
    }
    const auto free = std::ranges::find_if(barred_for, [j](int column) { return column != j; });
    colours[j] = static_cast<int>(free - barred_for.begin());
    if (free == barred_for.end()) {
      barred_for.push_back(-1);
      starts.push_back(0);
    }
    starts[colours[j] + 1] += entries;
  }

  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<SparsePattern::Position> positions(starts.back());
  std::vector<int> next = starts;
  for (int i = 0; i < pattern.rows(); ++i) {
    if (skipped[i] != 0) continue;
    for (const int j : pattern.row(i)) positions[next[colours[j]]++] = {i, j};
  }
  return {std::move(colours), std::move(positions), std::move(starts)};
}

}  // namespace taut::newton
