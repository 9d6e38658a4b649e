// A scalar that records what depends on what, to find a Jacobian's pattern and the values of its long rows.
#pragma once

#include <taut/solver/model/scalar.hpp>

#include <cstddef>
#include <vector>

namespace taut::ad {

struct Tracer;

/// `slope` times the change of a node. Node j is variable j, and the nodes after those are operations.
struct Term {
  int node = 0;
  double slope = 0;
};

/// The operations of one run of a model. Each takes constant time and space, however many variables it
/// depends on, so a long sum costs no more than its length.
class Tape {
 public:
  /// The tape stops recording, and is `exhausted`, once it has found `max_entries` or done the work of as
  /// many, or once its rows have visited each operation `max_sweeps` times on average, unless that is zero.
  Tape(int variables, std::size_t max_entries, double max_sweeps = 0);

  int join(const Term& a, const Term& b);

  /// Appends the gradient of `row`, by ascending column.
  void add_row(const Tracer& row);

  /// Forgets the operations, and keeps the rows.
  void rewind() { operations_.clear(); }

  /// Forgets the rows too, and keeps the memory.
  void clear();

  bool exhausted() const { return exhausted_; }
  /// Whether this thread has looked at a tracer's value since it made or cleared a tape, as a comparison or
  /// an index does. If not, the model takes the same path at every point.
  static bool may_have_branched();
  static void note_look();
  static void forget_looks();

  const std::vector<Term>& entries() const { return entries_; }
  const std::vector<int>& row_ends() const { return row_ends_; }

 private:
  struct Operation {
    int nodes[2];
    double slopes[2];
  };

  int variables_;
  std::size_t max_entries_;
  double max_sweeps_;
  std::size_t visits_ = 0;
  bool exhausted_ = false;
  std::vector<Operation> operations_;
  std::vector<Term> pending_;
  std::vector<Term> entries_;
  std::vector<int> row_ends_;
};

/// A constant has no tape.
struct Tracer {
  using active_scalar = double;

  double real = 0;
  Term term;
  Tape* tape = nullptr;

  constexpr Tracer() = default;
  template <Number U>
  TAUT_FN Tracer(U constant) : real(static_cast<double>(constant)) {}
  TAUT_FN Tracer(double x, Term change, Tape* recorder) : real(x), term(change), tape(recorder) {}

  TAUT_FN double primal() const {
#ifndef __CUDA_ARCH__
    if (!std::is_constant_evaluated()) Tape::note_look();
#endif
    return real;
  }

  template <class Value, class Slope>
  TAUT_FN static Tracer chain(const Tracer& x, Value value_of, Slope slope_of) {
    const double f = value_of(x.real);
    return {f, {x.term.node, x.term.slope * slope_of(x.real, f)}, x.tape};
  }

  template <class Value, class ByA, class ByB>
  TAUT_FN static Tracer chain(const Tracer& a, const Tracer& b, Value value_of, ByA by_a, ByB by_b) {
    const double f = value_of(a.real, b.real);
    const Term left{a.term.node, a.term.slope * by_a(a.real, b.real, f)};
    if (b.tape == nullptr) return {f, left, a.tape};
    const Term right{b.term.node, b.term.slope * by_b(a.real, b.real, f)};
    if (a.tape == nullptr) return {f, right, b.tape};
#ifdef __CUDA_ARCH__
    return f;  // compiled for the device along with the model, and never run there
#else
    return {f, {a.tape->join(left, right), 1}, a.tape};
#endif
  }
};

/// Shows a point as the variables of `tape`, or as constants if there is none.
struct Traced {
  using value_type = Tracer;
  const double* point;
  Tape* tape;
  int count;
  // NOLINTNEXTLINE(readability-const-return-type): lets a model write `auto& x = y[0]`
  TAUT_FN const Tracer operator[](std::ptrdiff_t i) const {
    return {point[i], {static_cast<int>(i), 1}, tape};
  }
  TAUT_FN int size() const { return count; }
};

}  // namespace taut::ad
