#include <taut/solver/solution.hpp>
#include <taut/solver/step_polynomial.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace taut {

using detail::StepPolynomial;

void Solution::Rows::refuse(std::size_t k, std::size_t i, std::size_t count, const char* name) const {
  if (width == 0) {
    throw InputError(
        fmt::format("this solution holds no {}; check Options::keep and the model's `outputs`", name));
  }
  throw InputError(
      fmt::format("{}({}, {}) is out of range: the solution has {} times and {} components, counted from 0",
                  name, k, i, count, width));
}

std::vector<double> Solution::at(double time) const {
  if (samples_.width == 0 && !t.empty()) return {};  // on an MPI rank with no components
  if (last_state_.empty())
    throw InputError("Solution::at needs the interpolants; solve with Options::dense = true");
  if (time == last_time_) return last_state_;
  const double first = pieces_.empty() ? last_time_ : pieces_.front().start;
  if (!(std::min(first, last_time_) <= time && time <= std::max(first, last_time_))) {
    throw InputError(
        fmt::format("Solution::at({}) lies outside what was solved, from {} to {}", time, first, last_time_));
  }
  const double sign = last_time_ < first ? -1 : 1;
  const auto piece = std::prev(std::partition_point(
      pieces_.begin(), pieces_.end(), [&](const Piece& p) { return sign * p.start <= sign * time; }));
  const double x = piece->end == piece->start ? 1 : (time - piece->start) / (piece->end - piece->start);
  const double* sample = &samples_.values[static_cast<std::size_t>(piece - pieces_.begin()) *
                                          StepPolynomial::nodes * samples_.width];
  std::vector<double> y(samples_.width, 0.0);
  const StepPolynomial polynomial(x);
  for (const double weight : polynomial.weight) {
    for (double& component : y) component += weight * *sample++;
  }
  return y;
}

const char* name(Method method) {
  constexpr const char* names[] = {"automatic", "bdf",    "tr_bdf2", "esdirk4",
                                   "rodas5p",   "radau5", "tsit5",   "imex4"};
  return names[std::to_underlying(method)];
}

const char* describe(Status status) {
  switch (status) {
    case Status::running: return "running";
    case Status::finished: return "reached its end";
    case Status::stopped_by_event: return "stopped by an event";
    case Status::steady: return "reached a steady state";
    case Status::cancelled: return "cancelled";
    case Status::skipped: return "skipped";
    case Status::bad_input: return "an initial value, parameter or time is not valid";
    case Status::too_many_steps: return "took more than max_steps steps";
    case Status::step_too_small: return "the step became too small";
    case Status::not_finite: return "the model is not finite";
    case Status::newton_diverged: return "Newton's iteration does not converge";
    case Status::singular_matrix: return "the Newton matrix is singular";
    case Status::inconsistent: return "no consistent values were found";
    case Status::high_index: return "the index seems to be above 1";
    case Status::events_accumulate: return "events accumulate (Zeno behaviour)";
    case Status::event_not_finite: return "an event function is not finite";
    case Status::stiff: return "the problem is stiff";
    case Status::output_too_large: return "the output does not fit in memory";
  }
  return "unknown";
}

}  // namespace taut
