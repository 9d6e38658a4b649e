// The states from which parts of the forward solve are run again, and the share of memory that they get.
#pragma once

#include <taut/solver/adjoint/gradient.hpp>

#include <cstddef>
#include <vector>

namespace taut::adjoint {

/// After any jumps at t, unless it is the problem's own start.
struct Checkpoint {
  double t;
  std::vector<double> y;
  std::vector<double> p;
};

/// What one step of a window takes.
std::size_t piece_bytes(const Shape& shape, bool after_jump);

/// Whether a step is long beside the spacing of doubles at t.
bool resolves(double t, double h);

class Checkpoints {
 public:
  explicit Checkpoints(const Task& task);

  std::size_t window_bytes() const { return window_bytes_; }

  /// Prepares a run from the last one before `end`. True if that is the problem's own start.
  bool rewind(double end);
  const Checkpoint& last() const { return stack_.back(); }
  /// The options for that run.
  Options options() const;

  /// Counts a step, and says whether the state after it should be added.
  bool due() { return room_ > 0 && ++steps_ >= spacing_; }
  /// When the run's share is full, every other one goes.
  void add(Checkpoint checkpoint);

 private:
  const Task& task_;
  std::size_t window_bytes_;
  std::size_t capacity_;
  std::vector<Checkpoint> stack_;
  std::size_t inherited_ = 0;  // from earlier runs
  std::size_t room_ = 0;
  std::size_t spacing_ = 0;
  std::size_t steps_ = 0;
};

}  // namespace taut::adjoint
