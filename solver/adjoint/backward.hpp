// Carries the adjoint from the end to the start, through observations and jumps. Only the file that
// instantiates it for a device includes this.
#pragma once

#include <taut/solver/adjoint/equations.hpp>
#include <taut/solver/adjoint/pull_back.hpp>
#include <taut/solver/adjoint/scales.hpp>
#include <taut/solver/driver/driver.hpp>
#include <taut/solver/methods/bdf.hpp>

TAUT_SHARED_BEGIN
namespace taut::adjoint {

template <Device D>
class Backward {
  using S = detail::HomeSpace<D>;
  using Sys = System<AdjointEquations<D>, AdjointNewton<D>>;

 public:
  Backward(Reversal<S>& reversal, const Task& task, D device)
      : reversal_(reversal),
        task_(task),
        linear_(reversal, task, device),
        space_(linear_.space),
        trajectory_(space_.resized(task.shape.states), reversal, task),
        scales_(space_, task, linear_.matrices, trajectory_),
        state_(space_.template allocate<double>()),
        unobserved_(task.observes ? static_cast<int>(task.options.save_at.size()) : 0),
        live_(task.shape.integrals > 0) {
    space_.for_each(pass::Fill<double>{0, state_.data()});
  }

  Gradient run() {
    cross_window();
    while (trajectory_.step_back()) cross_window();
    const std::vector<double> all = cross_handler(segment(0, 0), task_.start.y0, task_.start.p,
                                                  [this](Taped& at) { reversal_.initial(at); });
    const auto dp = all.begin() + task_.shape.states;
    return Gradient{
        observed_ + all.back(), {dp, all.end() - 1}, {all.begin(), dp}, trajectory_.stats(), stats_};
  }

 private:
  struct Silent {
    static bool row(double /*s*/, const double* /*y*/, const double* /*out*/) { return true; }
    static void jump(double /*s*/, int /*index*/, const double* /*y*/) {}
  };

  Segment<S> segment(int first, int last) const {
    return {trajectory_.pieces(), first, last, task_.start.t1 < task_.start.t0 ? -1.0 : 1.0};
  }

  void cross_window() {
    const auto& pieces = trajectory_.pieces();
    std::vector<double> impulse;
    for (int last = static_cast<int>(pieces.size()) - 1;;) {
      int first = last;
      while (first > 0 && pieces[first].jumps.empty()) --first;
      const Segment<S> stretch = segment(first, last);
      if (!impulse.empty()) inject(stretch, stretch.end(), impulse);
      cross(stretch);
      if (first == 0) return;

      last = first - 1;
      linear_.matrices.interpolate(pieces[last], 1);
      impulse = cross_handler(stretch, present_y(), *pieces[last].p, [&, this](Taped& at) {
        for (const int k : pieces[first].jumps) reversal_.on_jump(k, at);
      });
      space_.for_each(pass::Fill<double>{0, state_.data()});
    }
  }

  void cross(const Segment<S>& stretch) {
    const Piece<S>& first = stretch.pieces[stretch.first];
    const double start = stretch.start(stretch.first);
    double s = stretch.end();
    for (; unobserved_ > 0; --unobserved_) {
      const double t = task_.options.save_at[static_cast<std::size_t>(unobserved_) - 1];
      if (stretch.sign * t < stretch.sign * (first.origin + first.start)) break;
      const double next = std::clamp(stretch.place(t), start, s);
      integrate(stretch, s, next);
      s = next;
      observe(stretch, s, t);
    }
    integrate(stretch, s, start);
  }

  void observe(const Segment<S>& stretch, double s, double t) {
    linear_.enter(stretch, nullptr);
    linear_.move_to(s);
    std::vector<double> impulse =
        pull_back(t, present_y(), *stretch.pieces[stretch.first].p,
                  [this](Taped& at) { return reversal_.observation(unobserved_ - 1, at); });
    if (!std::ranges::all_of(impulse, is_finite<double>)) fail_backward(t, Status::not_finite, stats_);
    observed_ += std::exchange(impulse.back(), 0);
    inject(stretch, s, impulse);
  }

  /// Returns the backward state from before `handler` took y and p to the start of `after`, with the loss's
  /// derivative by y in place of the adjoint.
  template <class Handler>
  std::vector<double> cross_handler(const Segment<S>& after, const std::vector<double>& y,
                                    const std::vector<double>& p, const Handler& handler) {
    const Piece<S>& piece = after.pieces[after.first];
    auto product = space_.template allocate<double>();
    linear_.enter(after, nullptr);
    linear_.mass(after.start(after.first), state_.data(), product.data());
    const std::vector<double> weights = detail::download(space_, product.data(), space_.size());
    const std::vector<double> adjoint = detail::download(space_, state_.data(), task_.shape.states);
    const std::vector<double> settled = present_y();
    std::vector<double> result = pull_back(piece.origin, y, p, [&, this](Taped& at) {
      handler(at);
      const ad::Tracer direct = dot(weights.data(), at.y) + dot(weights.data() + y.size(), at.p);
      // Consistent values keep M y, and M may depend on p.
      for (std::size_t i = 0; i < y.size(); ++i) at.y[i] = at.y[i].real - settled[i];
      at.t = piece.time(0);
      reversal_.mass(at);
      return direct + dot(adjoint.data(), at.y);
    });
    result.back() = weights.back();
    return result;
  }

  /// Adds derivatives of the loss to the backward state. For a DAE, M^T a + J^T w = dloss/dy with M^T w = 0
  /// gives the adjoint's change a, and w what the constraints pass on to p. They are the consistent slope and
  /// value of the adjoint equations, with the derivatives as their forcing.
  void inject(const Segment<S>& stretch, double s, const std::vector<double>& impulse) {
    auto change = detail::upload(space_, impulse);
    const auto is_zero = [](double x) { return x == 0; };
    if (!std::all_of(impulse.begin(), impulse.begin() + task_.shape.states, is_zero)) {
      live_ = true;
      if (task_.shape.implicit) change = through_constraints(stretch, s, change.data());
    }
    space_.for_each(pass::Combine<double>{1, state_.data(), 1, change.data(), state_.data()});
  }

  ArrayOf<S, double> through_constraints(const Segment<S>& stretch, double s, const double* impulse) {
    linear_.enter(stretch, impulse);
    linear_.move_to(s);
    scales_.follow_impulse(impulse);
    Sys system({space_, &linear_}, {&linear_}, scales_.tolerances());
    auto value = system.allocate();
    space_.for_each(pass::Fill<double>{0, value.data()});
    auto slope = value;
    const Status status = Consistency<Sys>(system).restore(
        system, s, s, std::abs(task_.start.t1 - task_.start.t0), value.data(), slope.data());
    stats_ += system.stats;
    if (!ok(status)) fail_backward(linear_.matrices.site().t, status, stats_);
    return slope;
  }

  void integrate(const Segment<S>& stretch, double from, double to) {
    if (!live_ || from - to <= 8 * epsilon<double> * from) return;
    linear_.enter(stretch, nullptr);
    linear_.move_to(from);
    scales_.follow_adjoint(state_.data());
    Schedule schedule;
    schedule.t0 = from;
    schedule.t1 = to;
    schedule.max_steps = task_.options.max_steps - stats_.steps;
    schedule.max_step = task_.options.max_step;
    Driver<Sys, Bdf<Sys>> driver({space_, &linear_}, {&linear_}, scales_.tolerances(), schedule);
    driver.system.copy(state_.data(), driver.edit_state());
    driver.begin(false);

    Silent sink;
    driver.tick(sink);
    double halt = from;
    for (int ticks = 0, piece = stretch.last; driver.running(); ++ticks) {
      const double s = driver.time();
      piece = stretch.find(s, piece);
      // A step that lands becomes the origin of the clock, which must stay near enough to resolve the pieces.
      const bool stale = ticks > 0 && driver.last_step().origin - s > 1e5 * (s - halt);
      if (s <= halt || !stale) halt = std::max(to, reach(stretch, piece, s));
      driver.halt_at(halt);
      if (ticks % 4 == 1) scales_.follow_adjoint(driver.state());
      driver.tick(sink);
    }
    stats_ += driver.system.stats;
    if (!ok(driver.status())) fail_backward(linear_.matrices.site().t, driver.status(), stats_);
    driver.system.copy(driver.state(), state_.data());
  }

  /// How far back a step from s may go: to a knot, and not so far that it could miss what the forward solve
  /// saw.
  static double reach(const Segment<S>& stretch, int piece, double s) {
    for (int spanned = 1; piece > stretch.first; --piece, ++spanned) {
      if (stretch.start(piece) < s && (spanned >= 16 || stretch.pieces[piece].start == 0)) break;
    }
    return stretch.start(piece);
  }

  std::vector<double> present_y() const {
    return detail::download(space_, linear_.matrices.site().y, task_.shape.states);
  }

  Reversal<S>& reversal_;
  const Task& task_;
  Linear<D> linear_;
  S space_;
  Trajectory<S> trajectory_;
  Scales<S> scales_;
  ArrayOf<S, double> state_;
  int unobserved_;
  bool live_;  // the backward state may change between observations
  double observed_ = 0;
  Stats stats_;
};

template <Device D>
Gradient solve(Reversal<detail::HomeSpace<D>>& reversal, const Task& task, D device) {
  return Backward<D>(reversal, task, device).run();
}

}  // namespace taut::adjoint
TAUT_SHARED_END
