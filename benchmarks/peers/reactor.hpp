// CVODE on the gas reactor, with the same rates and the same analytic Jacobian as taut.
#pragma once

#include <peers/sundials.hpp>
#include <taut/problems/chemistry/reactor.hpp>

namespace peers {

/// For one thread, since it holds the scratch space.
class ReactorEquations final : public Equations {
 public:
  explicit ReactorEquations(const taut::chemistry::Reactor& reactor);
  void evaluate(const Point& at, const double* yp, double* out) const override;
  void dense(const Point& at, double* matrix) const override;

 private:
  taut::chemistry::Reactor reactor_;
  mutable std::vector<double> work_;
};

/// The final states of the cells whose states and pressures `task.y0` and `task.p` hold in turn. CVODE
/// restarts at each of `task.save_at`, with a first step of its own choice or with the one that it would have
/// taken next.
Trajectory cells_on_all_cores(const taut::chemistry::Reactor& reactor, const Task& task, bool keeps_step);

}  // namespace peers
