// Finds the pattern of a Jacobian, and packs its columns. All of it runs on the host.
#pragma once

#include <taut/linalg/sparse_pattern.hpp>
#include <taut/linalg/view.hpp>
#include <taut/solver/newton/probe.hpp>
#include <taut/solver/newton/tracer.hpp>

#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

namespace taut::newton {

SparsePattern diagonal_pattern(int size);
SparsePattern unite(const SparsePattern& a, const SparsePattern& b);

/// Puts some rows on a tape.
using Recorder = std::function<void(View<const int> rows, ad::Tape& tape)>;

/// Gives up on a pattern of more than `max_entries`. Rows that are `independent` are traced on all cores.
std::optional<SparsePattern> trace_pattern(int size, std::size_t max_entries, bool independent,
                                           const Recorder& record);

/// Evaluates a function with each variable moved by the given multiple of a small step.
using Prober = std::function<std::vector<double>(const std::vector<double>& steps)>;

/// The pattern of a function that can only be called, from about 2 log2(size) calls for each colour.
std::optional<SparsePattern> probe_pattern(int size, std::size_t max_entries, const Prober& probe);

/// Rows so much longer than the others that they are better differentiated one by one, in reverse mode.
std::vector<int> long_rows(const SparsePattern& pattern);

/// Columns of one colour share no row, so one product finds all their entries (Curtis, Powell and Reid,
/// J. Inst. Math. Appl. 13 (1974) 117-119).
struct Colouring {
  std::vector<int> colours;                        ///< of each column
  std::vector<SparsePattern::Position> positions;  ///< of the entries, by colour
  std::vector<int> starts;                         ///< of each colour among those, and their end

  int count() const { return static_cast<int>(starts.size()) - 1; }
};

Colouring colour_columns(const SparsePattern& pattern, const std::vector<int>& skipped_rows = {});

}  // namespace taut::newton
