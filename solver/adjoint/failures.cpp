#include <taut/solver/adjoint/failures.hpp>
#include <taut/solver/adjoint/gradient.hpp>

#include <fmt/format.h>

namespace taut::adjoint {

void check(const Task& task, const detail::Facts& facts, bool integrates) {
  const Options& options = task.options;
  detail::check_model(facts);
  detail::check_options(facts, options, epsilon<double>);
  detail::check_times(task.start.t0, task.start.t1, options.save_at, options.jumps, options.knots);
  detail::check_start(facts, task.start, options);
  if (facts.has_indices) throw InputError("derivatives need a DAE of index 1; differentiate its constraints");
  if (integrates && task.shape.integrals < 1)
    throw InputError(fmt::format("the loss has {} integrals; give it 1 or more", task.shape.integrals));
  if (task.observes && options.save_at.empty())
    throw InputError("the loss has observations, but no times for them; list those in Options::save_at");
  if (options.steady_time > 0)
    throw InputError("a gradient needs a fixed interval; leave out Options::steady_time, and choose t1");
}

void refuse_event(double t, int index) {
  throw InputError(fmt::format(
      "event {} fires at t = {}, and taut::gradient does not cross events; use taut::sensitivities, "
      "or list the time in Options::jumps if it is known beforehand",
      index, t));
}

void refuse_crowded_steps(double t) {
  throw InputError(fmt::format(
      "the steps before t = {} are too short for a checkpoint among them; raise Options::checkpoint_bytes",
      t));
}

void refuse_dense_derivatives(std::size_t limit) {
  throw InputError(fmt::format(
      "df/dy and df/dp have more than {} entries together; if df/dp is the dense one, give the model "
      "`void vjp(auto t, auto y, auto p, auto v, auto out) const`, and else use taut::sensitivities",
      limit));
}

void fail(const std::string& message, double t, Status status, const Stats& stats) {
  Solution partial;
  partial.status = status;
  partial.stats = stats;
  throw SolveError(message, t, std::move(partial));
}

void fail_backward(double t, Status status, const Stats& stats) {
  fail(fmt::format(
           "the gradient failed on its way back, at t = {}: {}; check that the loss, the model and their "
           "derivatives are finite and continuous there, or loosen rtol",
           t, describe(status)),
       t, status, stats);
}

}  // namespace taut::adjoint
