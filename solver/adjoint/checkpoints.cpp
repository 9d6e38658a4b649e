#include <taut/linalg/error.hpp>
#include <taut/solver/adjoint/checkpoints.hpp>
#include <taut/solver/step_polynomial.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace taut::adjoint {
namespace {

constexpr std::size_t bookkeeping = 160;  // bytes beside the numbers of a piece or a checkpoint

std::size_t budget_of(const Task& task) {
  const std::size_t least = 16 * piece_bytes(task.shape, true);
  const std::size_t asked = task.options.checkpoint_bytes;
  if (asked == 0) return std::max(least, std::size_t{1} << 30U);
  if (asked >= least) return asked;
  throw InputError(fmt::format("checkpoint_bytes is {}, but this model needs {} or more", asked, least));
}

}  // namespace

std::size_t piece_bytes(const Shape& shape, bool after_jump) {
  const auto samples = static_cast<std::size_t>(shape.states) * detail::StepPolynomial::nodes;
  return bookkeeping + sizeof(double) * (samples + (after_jump ? shape.parameters : 0));
}

bool resolves(double t, double h) { return std::abs(h) > 1e-11 * std::abs(t); }

Checkpoints::Checkpoints(const Task& task)
    : task_(task),
      window_bytes_(budget_of(task) / 4 * 3),
      capacity_(window_bytes_ / 3 / (bookkeeping + sizeof(double) * task.shape.backward_size())),
      stack_{{task.start.t0, task.start.y0, task.start.p}} {}

bool Checkpoints::rewind(double end) {
  const double sign = task_.start.t1 < task_.start.t0 ? -1 : 1;
  while (stack_.size() > 1 && sign * stack_.back().t >= sign * end) stack_.pop_back();
  inherited_ = stack_.size();
  // Half is left for the runs that these in turn will start.
  room_ = (capacity_ - std::min(capacity_, inherited_)) / 2;
  // A restart takes more steps than the run that it repeats, and should still fit in one window.
  spacing_ = window_bytes_ / piece_bytes(task_.shape, false) * 2 / 3;
  steps_ = 0;
  return inherited_ == 1;
}

Options Checkpoints::options() const {
  Options options = task_.options;
  options.save_at.clear();
  if (stack_.size() == 1) return options;
  // The jumps here have been taken, so they move out of the interval, and the model sees only times beyond
  // them.
  std::ranges::replace(options.jumps, last().t, task_.start.t0);
  options.knots.push_back(last().t);
  options.first_step = 0;
  return options;
}

void Checkpoints::add(Checkpoint checkpoint) {
  steps_ = 0;
  if (stack_.size() - inherited_ == room_) {
    std::size_t kept = inherited_;
    for (std::size_t k = inherited_ + 1; k < stack_.size(); k += 2) stack_[kept++] = std::move(stack_[k]);
    stack_.resize(kept);
    spacing_ *= 2;
  }
  stack_.push_back(std::move(checkpoint));
}

}  // namespace taut::adjoint
