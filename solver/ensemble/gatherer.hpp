// Lays an ensemble out as one batch in host memory, with room for its results.
#pragma once

#include <taut/solver/ensemble/ensemble.hpp>
#include <taut/solver/run/job.hpp>

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

namespace taut::detail {

/// What all members share, checked.
template <class Real>
struct Common {
  Common(const Facts& model, const Start& start, const Options& options);

  /// A batch of no members that points into this object.
  Batch<Real> batch() const;

  Facts facts;
  Schedule limits;
  Tolerances<Real> tolerances;
  int parameters;
  std::vector<Real> atol;
  std::vector<char> nonnegative;
  std::vector<double> save_at;
  std::vector<Jump> jumps;
  std::vector<double> knots;
};

template <class Real>
class Gatherer {
 public:
  Gatherer(const Facts& facts, const Start& start, const Options& options, const Members<Real>& members,
           Method method);
  Gatherer(const Gatherer&) = delete;
  Gatherer& operator=(const Gatherer&) = delete;
  ~Gatherer() = default;

  /// Its parameters are the ensemble's own: copy them before a handler may change them.
  Batch<Real> batch;
  EnsembleSolution<Real> solution;

  /// Whether the last time and state of a member that finished can be left unwritten.
  bool last_row_is_t1() const { return solution.last_row_is_t1_; }

  /// Whether these members are still to be solved. Once `Options::progress` has said stop they are not, and
  /// are marked as cancelled here. Any thread may call either.
  bool wanted(int first, int count);
  /// Tells `Options::progress` that so many more members have been solved.
  void done(int count);

 private:
  void gather_lists(const Members<Real>& members, const Options& options);

  Common<Real> common_;
  std::vector<double> own_saves_;
  std::vector<long long> save_starts_;
  std::vector<Jump> own_jumps_;
  std::vector<long long> jump_starts_;
  std::vector<Interval> intervals_;
  std::function<Action(double)> progress_;
  std::mutex progress_mutex_;
  int done_ = 0;
  std::atomic<bool> cancelled_ = false;
};

void check_same_counts(const Facts& member, const Facts& problem, std::size_t m);

}  // namespace taut::detail
