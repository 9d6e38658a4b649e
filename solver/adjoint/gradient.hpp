// The front door for the gradient of a loss.
#pragma once

#include <taut/solver/adjoint/reversal.hpp>
#include <taut/solver/model/differentiable.hpp>

#include <vector>

namespace taut {

struct Gradient {
  double loss = 0;
  std::vector<double> dp{};   ///< by each parameter
  std::vector<double> dy0{};  ///< by each initial value
  Stats forward{};            ///< with the steps that were taken again from checkpoints
  Stats backward{};
};

namespace adjoint {

struct Task {
  Shape shape;
  detail::Start start;
  const Options& options;
  bool observes;
};

/// Throws an InputError for what has no gradient, or none that an adjoint can find.
void check(const Task& task, const detail::Facts& facts, bool integrates);

/// Compiled into the library, for the host and for CUDA.
template <Device D>
Gradient solve(Reversal<detail::HomeSpace<D>>& reversal, const Task& task, D device);

/// False only after a message.
template <class M, class Loss>
constexpr bool can_reverse() {
  constexpr bool integrates = member::Has<Loss, member::Integrand>;
  constexpr bool is_loss = (Observes<Loss> || integrates) && Observes<Loss> == Observes<Loss, ad::Tracer> &&
                           integrates == member::Generic<Loss, member::Integrand> &&
                           integrates == (static_integrals<Loss>() != 0);
  static_assert(
      is_loss,
      "a loss needs `auto observation(int k, auto t, auto y, auto p) const`, or a count `integrals` "
      "and `TAUT_FN void integrand(auto t, auto y, auto p, auto q) const`, or both");
  constexpr bool vjp_fits = !(HasVjp<M> && FullyImplicit<M>);
  static_assert(vjp_fits, "`vjp` multiplies by df/dp, which a model with a `residual` does not have");
  return is_loss && vjp_fits && detail::has_derivatives<M>();
}

/// Runs the loss once with checked indices.
template <class Loss>
void try_loss(const Loss& loss, const Task& task) {
  const detail::Start& start = task.start;
  if constexpr (member::Has<Loss, member::Integrand>)
    detail::try_member<member::Integrand>(loss, start, task.shape.integrals);
  if (!task.observes) return;
  detail::IndexFault fault;
  using Input = detail::Checked<const double>;
  observe(loss, 0, task.options.save_at.front(), Input{start.y0.data(), task.shape.states, "y", &fault},
          Input{start.p.data(), task.shape.parameters, "p", &fault});
  if (fault.array != nullptr) detail::refuse_index(fault.array, fault.index, fault.size);
}

}  // namespace adjoint

/// A loss and its gradient, by the adjoint method. `method` is that of the forward solve.
template <class M, class Loss, MethodChoice Choice, Device D = Cpu>
Gradient gradient(const Problem<M>& problem, const Loss& loss, Choice method, const Options& options = {},
                  D device = {}) {
  if constexpr (detail::can_run<M, D>() && adjoint::can_reverse<M, Loss>()) {
    const adjoint::Task task{{size_of(problem.model), static_cast<int>(problem.p.size()), integrals_of(loss),
                              Implicit<M>, FullyImplicit<M>},
                             detail::start_of(problem),
                             options,
                             adjoint::Observes<Loss>};
    adjoint::check(task, detail::facts_of(problem.model), member::Has<Loss, member::Integrand>);
    if constexpr (!member::Has<M, member::Initial>) adjoint::try_loss(loss, task);
    adjoint::ReversalOf<M, Loss, Choice, D> reversal(problem.model, loss, task.shape, method, device);
    return adjoint::solve<D>(reversal, task, device);
  } else {
    return {};
  }
}

template <class M, class Loss, Device D = Cpu>
Gradient gradient(const Problem<M>& problem, const Loss& loss, const Options& options = {}, D device = {}) {
  return gradient(problem, loss, AutomaticMethod{}, options, device);
}

}  // namespace taut
