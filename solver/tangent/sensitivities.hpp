// The results of solves with derivatives and integrals.
#pragma once

#include <taut/solver/ensemble/gatherer.hpp>
#include <taut/solver/run/engine.hpp>
#include <taut/solver/solution.hpp>
#include <taut/solver/tangent/directions.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace taut {
namespace detail {
class TangentRecorder;
class TangentEnsemble;
}  // namespace detail

/// k is a row, as in `y(k, i)`. j is the index of a parameter in p, or of an initial value in y0.
class Sensitivities : public Solution {
 public:
  using Index = std::size_t;

  double dy_dp(Index k, Index i, Index j) const { return slope(state_at(k, i), directions_.of_parameter(j)); }
  double dy_dy0(Index k, Index i, Index j) const { return slope(state_at(k, i), directions_.of_initial(j)); }
  double dout_dp(Index k, Index i, Index j) const {
    return slope(output_at(k, i), directions_.of_parameter(j));
  }
  double dout_dy0(Index k, Index i, Index j) const {
    return slope(output_at(k, i), directions_.of_initial(j));
  }

  /// Integral i, from t0 to t[k].
  double integral(Index k, Index i) const { return *integral_at(k, i); }
  double dintegral_dp(Index k, Index i, Index j) const {
    return slope(integral_at(k, i), directions_.of_parameter(j));
  }
  double dintegral_dy0(Index k, Index i, Index j) const {
    return slope(integral_at(k, i), directions_.of_initial(j));
  }

  /// The derivative of `events[e].t`.
  double dt_dp(Index e, Index j) const { return event_slope(e, directions_.of_parameter(j)); }
  double dt_dy0(Index e, Index j) const { return event_slope(e, directions_.of_initial(j)); }

 private:
  friend class detail::TangentRecorder;

  /// These point into a row's first block.
  const double* state_at(Index k, Index i) const;
  const double* integral_at(Index k, Index i) const;
  const double* output_at(Index k, Index i) const;
  const double* place(Index k, Index offset) const;
  Index width() const { return components() + integrals_ + outputs(); }
  double slope(const double* value, int direction) const {
    return value[(1 + direction) * width()] / scales_[direction];
  }
  double event_slope(Index e, int direction) const;

  detail::Directions directions_;
  std::vector<double> scales_;
  Index integrals_ = 0;
  std::vector<double> rows_;  // for each row and each block: the state if it is kept, integrals, outputs
  std::vector<double> event_slopes_;
};

/// m is a member. What it did not reach is NaN.
class EnsembleSensitivities {
 public:
  using Index = std::size_t;

  Method method = Method::automatic;  ///< the one used
  double kernel_seconds = 0;

  std::size_t size() const { return wide_.size() / solves_; }
  std::size_t rows() const { return wide_.rows(); }
  Status status(Index m) const;
  bool ok(Index m) const { return taut::ok(status(m)); }

  double y(Index m, Index k, Index i) const { return wide_.y(first_solve(m), k, state(i)); }
  double out(Index m, Index k, Index i) const { return wide_.out(first_solve(m), k, output(i)); }
  double integral(Index m, Index k, Index i) const { return wide_.y(first_solve(m), k, integral(i)); }

  double dy_dp(Index m, Index k, Index i, Index j) const {
    return slope(m, k, state(i), directions_.of_parameter(j));
  }
  double dy_dy0(Index m, Index k, Index i, Index j) const {
    return slope(m, k, state(i), directions_.of_initial(j));
  }
  double dout_dp(Index m, Index k, Index i, Index j) const {
    return output_slope(m, k, output(i), directions_.of_parameter(j));
  }
  double dout_dy0(Index m, Index k, Index i, Index j) const {
    return output_slope(m, k, output(i), directions_.of_initial(j));
  }
  double dintegral_dp(Index m, Index k, Index i, Index j) const {
    return slope(m, k, integral(i), directions_.of_parameter(j));
  }
  double dintegral_dy0(Index m, Index k, Index i, Index j) const {
    return slope(m, k, integral(i), directions_.of_initial(j));
  }

  /// Where the member ended: at t1, or at the event that stopped it.
  double last_t(Index m) const { return wide_.last_t(first_solve(m)); }
  double last_y(Index m, Index i) const { return wide_.last_y(first_solve(m), state(i)); }
  double dlast_t_dp(Index m, Index j) const;
  double dlast_y_dp(Index m, Index i, Index j) const {
    return last_slope(m, state(i), directions_.of_parameter(j));
  }

 private:
  friend class detail::TangentEnsemble;

  /// Which of the solves holds a direction, in which block, and with what length.
  struct Place {
    Index solve;
    Index block;
    double scale;
  };

  Index first_solve(Index m) const;
  Place place(Index m, int direction) const;
  /// Each checks i, and returns its place in a block.
  Index state(Index i) const;
  Index integral(Index i) const;
  Index output(Index i) const;
  double slope(Index m, Index k, Index offset, int direction) const;
  double output_slope(Index m, Index k, Index offset, int direction) const;
  double last_slope(Index m, Index offset, int direction) const;

  EnsembleSolution<double> wide_;
  detail::Directions directions_;
  Blocks blocks_{};
  Index outputs_ = 0;
  Index solves_ = 1;  // for each member
  std::vector<double> scales_;
};

namespace detail {

/// Makes the engine of a job whose start is laid out in these blocks.
using TangentFactory = std::function<std::unique_ptr<Engine>(const Blocks&, Job&&, const double* y0)>;

/// `plain` is the job of the model alone.
Sensitivities solve_with_tangents(const Job& plain, int integrals, const Start& start, const Options& options,
                                  const TangentFactory& make);

/// Solves a batch that is laid out in these blocks. A member's solves are next to each other.
using TangentBatchSolver =
    std::function<void(Gatherer<double>&, const Blocks&, const Facts&, const Options&)>;

struct EnsembleRequest {
  Facts facts;
  int integrals;
  Start start;
  const Members<double>& members;
  const Options& options;
  Method method;
  bool splits;  ///< each direction of a member gets a solve of its own
};

EnsembleSensitivities solve_with_tangents(const EnsembleRequest& request, const TangentBatchSolver& solve);

}  // namespace detail
}  // namespace taut
