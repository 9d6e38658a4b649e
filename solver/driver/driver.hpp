// The one driver of every method, on the host and in kernels: saved times, jumps, events, restarts and
// limits.
//
// It reports to a sink, with arrays that live on the space:
//   bool row(t, y, out)                   a reported time; false cancels the solve
//   void event(t, index, direction, y)    the state before the event's reset
//   void jump(t, index, y)                the state before the jump
#pragma once

#include <taut/solver/driver/consistency.hpp>
#include <taut/solver/driver/event_slope.hpp>
#include <taut/solver/driver/event_watch.hpp>
#include <taut/solver/driver/step_control.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// Stands in for a part that a model has no use for.
struct Absent {
  template <class Sys>
  TAUT_INLINE explicit Absent(const Sys& /*system*/) {}
};

template <class Sys, class Stepper>
class Driver {
  using Real = typename Sys::Real;
  using Equations = typename Sys::Equations;
  static constexpr bool may_be_implicit = Equations::may_be_implicit && Stepper::implicit;
  static constexpr bool may_have_events = Equations::may_have_events;
  static constexpr bool may_have_tangents = may_have_events && MayHaveTangents<Equations>;

 public:
  Sys system;

  /// Put y0 in `edit_state()` and call `begin`, then `tick` while `running`.
  TAUT_INLINE Driver(Equations&& equations, typename Sys::Newton&& newton, const Tolerances<Real>& tolerances,
                     const Schedule& schedule)
      : system(std::move(equations), std::move(newton), tolerances),
        timeline_(schedule),
        work_(system),
        control_(system),
        consistency_(system),
        watch_(system),
        outputs_(system.equations.output_space().template allocate<Real>()) {}

  TAUT_INLINE void begin(bool applies_initial = true) {
    if (applies_initial) system.equations.initial(work_.y.data());
    system.space().for_each(pass::Fill<Real>{0, work_.yp.data()});
    if (!timeline_.jump_due()) timeline_.enter_segment(false);
  }

  /// Makes one attempt at a step, or settles a restart. Threads of a warp stay together from tick to tick.
  template <class Sink>
  TAUT_INLINE void tick(Sink& sink) {
    // Most steps are plain: nothing lies near. A GPU pays for each branch, so one test spares them the rest.
    const bool plain = control_.plan_plain_step(timeline_);
    if (TAUT_RARELY(!plain)) {
      if (phase_ == Phase::unsettled) return settle(sink);
      if (phase_ == Phase::settled) control_.start(system, timeline_, work_);
      phase_ = Phase::stepping;
      if (!watching() && !timeline_.schedule.bears_on_every_step()) timeline_.look_ahead();
      control_.fit_step(timeline_);
    }
    step(sink, plain);
  }

  /// Takes plain steps for as long as it can, in a loop that holds no code for any other kind.
  TAUT_INLINE void cruise() {
    // Whatever else may need care is left to `tick`, which always follows.
    const long long last = timeline_.schedule.max_steps - 1;
    while (control_.plan_plain_step(timeline_) && running() && system.newton.straight() &&
           system.stats.steps < last && !control_.struggling()) {
      const auto result = control_.try_straight_step(system, timeline_);
      timeline_.clock.elapsed += result.accepted ? control_.step.h : 0;
      status_ = result.status;
    }
  }

  TAUT_INLINE Status status() const { return status_; }
  TAUT_INLINE bool running() const { return status_ == Status::running; }
  TAUT_INLINE bool settled() const { return phase_ != Phase::unsettled; }
  TAUT_INLINE bool stepping() const { return phase_ == Phase::stepping; }
  TAUT_INLINE double time() const { return timeline_.now(); }
  TAUT_INLINE Real next_step() const { return control_.wanted(); }
  TAUT_INLINE int culprit_event() const {
    if constexpr (may_have_events) return watch_.culprit();
    return -1;
  }

  TAUT_INLINE const Real* state() {
    if (phase_ == Phase::stepping) control_.stepper.copy_state(system, work_.y.data());
    return work_.y.data();
  }

  /// The state, to be changed; the parameters may be changed too. The method restarts from there.
  TAUT_INLINE Real* edit_state() {
    if (phase_ == Phase::stepping) break_off(1, time());
    phase_ = Phase::unsettled;
    if (status_ == Status::stopped_by_event) status_ = Status::running;
    return work_.y.data();
  }

  /// Ends the solve where it stands, which becomes its last row.
  template <class Sink>
  TAUT_INLINE void cancel(Sink& sink) {
    state();
    if (time() != last_row_) report(sink, time());
    status_ = Status::cancelled;
  }

  /// Makes a step end at t, which lies ahead.
  TAUT_INLINE void halt_at(double t) { timeline_.halt_at(t); }

  TAUT_INLINE StepSpan last_step() const { return {span_.origin, span_.start, span_.h, span_.used}; }

  /// The state at theta in the last step, in `out` or else in an array of the driver's.
  TAUT_INLINE const Real* state_at(Real theta, Real* out) {
    if (out == nullptr) out = work_.spare.data();
    interpolate(theta, out);
    return out;
  }

 private:
  enum class Phase {
    unsettled,  ///< y is in the workspace, and may be inconsistent or have jumps and events due
    settled,    ///< y and yp are in the workspace, and the stepper has yet to start from them
    stepping,
  };

  /// The last step, as the event watch sees it.
  struct Path {
    Driver& driver;
    Real h;
    Real resolution;
    Real end;

    TAUT_INLINE void sample(Real theta, Real* g, Real* slope) const {
      Workspace<Sys>& work = driver.work_;
      driver.control_.stepper.interpolate(driver.system, theta, work.y.data(), work.yp.data(), 1);
      driver.system.equations.events(driver.timeline_.clock.at(theta * h), h, work.y.data(), work.yp.data(),
                                     theta < Real(0.5) ? Real(1e-6) : Real(-1e-6), g, slope);
    }
  };

  template <class Sink>
  TAUT_INLINE void step(Sink& sink, bool plain) {
    const auto result =
        control_.try_step(system, timeline_, work_, plain, timeline_.schedule.interpolates || watching());
    if (result.accepted) {
      span_ = {timeline_.clock.origin, timeline_.clock.elapsed, control_.step.h, 1};
      if (TAUT_RARELY(!plain)) {
        if (walk(sink) && complete(sink)) check_limits();
      } else {
        timeline_.clock.elapsed += span_.h;
        check_limits();
      }
    } else if (may_be_implicit && system.equations.implicit() && control_.stuck(time())) {
      repair();
    }
    if (running()) status_ = result.status;
  }

  /// No step is short enough to leave a state that misses its constraints, so make it consistent again.
  TAUT_INLINE void repair() {
    if (system.equations.has_indices()) return;
    control_.stepper.copy_state(system, work_.y.data());
    system.space().for_each(pass::Fill<Real>{0, work_.yp.data()});
    restart_at(span_.used, time());
  }

  TAUT_INLINE bool watching() const {
    if constexpr (may_have_events) return watch_.active();
    return false;
  }

  TAUT_INLINE void interpolate(Real theta, Real* y) {
    control_.stepper.interpolate(system, theta, y, nullptr, 0);
    if (const char* flagged = timeline_.schedule.nonnegative)
      system.space().for_each(pass::LiftToZero<Real>{flagged, y});
  }

  /// The time at theta in the step being walked.
  TAUT_INLINE double time_at(Real theta) const {
    return theta >= 1 && control_.step.lands ? control_.step.end
                                             : span_.origin + (span_.start + theta * span_.h);
  }

  /// Ends the step at theta, which is time t, with the state there in the workspace.
  TAUT_INLINE void break_off(Real theta, double t) {
    if (may_be_implicit && system.equations.implicit()) {
      control_.stepper.interpolate(system, theta, work_.spare.data(), work_.yp.data(), 1 / span_.h);
    }
    interpolate(theta, work_.y.data());
    restart_at(theta, t);
  }

  TAUT_INLINE void restart_at(Real theta, double t) {
    span_.used = theta;
    timeline_.restart_at(t);
    phase_ = Phase::unsettled;
  }

  /// Reports the saved times and handles the events of an accepted step. False if the step was cut short.
  template <class Sink>
  TAUT_INLINE bool walk(Sink& sink) {
    const Real h = span_.h;
    const Real resolution =
        std::max(4 * epsilon<Real>, static_cast<Real>(4 * epsilon<double> * span_.start / h));
    const Real blurred = std::min(blur<Real> * resolution, Real(1e-3));
    for (Real theta = 0;;) {
      typename EventWatch<Sys>::Found found{1, false};
      if constexpr (may_have_events) {
        // An event that falls on the target belongs to it, whichever side rounding has put it.
        Path path{*this, h, resolution, control_.step.lands ? 1 + blurred / 2 : 1};
        if (watching()) found = watch_.search(path, theta);
      }
      theta = found.theta;
      // A saved time on a reset or a jump waits for the state after it.
      const bool waits = found.fires || (theta == 1 && control_.step.lands);
      const Real reached = std::min(theta, Real(1)) - (waits ? blurred : 0);
      while (running() && timeline_.save_due(span_.start + reached * h)) {
        const double t = timeline_.schedule.save_at[timeline_.next_save++];
        interpolate(static_cast<Real>((t - span_.origin - span_.start) / h), work_.y.data());
        report(sink, t);
        if (!running()) restart_at(0, t);
      }
      if (!running()) return false;
      if (!found.fires && found.status == Status::running) return true;
      if constexpr (may_have_events) {
        if (!handle(sink, found)) return false;
      }
    }
  }

  /// Acts on what the watch found inside a step. True if the step still holds.
  template <class Sink>
  TAUT_INLINE bool handle(Sink& sink, const typename EventWatch<Sys>::Found& found) {
    const double t = time_at(found.theta);
    status_ = found.status;
    if (running() && may_be_implicit && system.equations.implicit() && system.equations.has_on_event()) {
      // Making a DAE consistent again moves g by its tolerance, which must not count as a crossing.
      control_.stepper.interpolate(system, found.theta, work_.y.data(), work_.yp.data(), 1 / span_.h);
      const Real at = timeline_.clock.at(found.theta * span_.h);
      if (make_consistent(at) == Status::running) watch_.tolerate(sampler(at));
      control_.stepper.forget_factors();
    }
    if constexpr (may_have_tangents) {
      aligned_ = running() && system.equations.has_tangents();
      if (aligned_)
        slope_before_event(system, control_.stepper, timeline_.clock, found.theta, span_.h, work_);
    }
    interpolate(found.theta, work_.y.data());
    const bool changed = running() && fire(sink, t, timeline_.clock.at(found.theta * span_.h));
    // Tangents jump wherever f does, also if no handler changed anything.
    if (running() && !changed && !(may_have_tangents && aligned_)) return true;
    restart_at(found.theta, t);
    if (status_ == Status::stopped_by_event) report_end(sink);
    return false;
  }

  /// Runs the handlers of the events that fired, in order. True if they changed the state or the parameters.
  template <class Sink>
  TAUT_INLINE bool fire(Sink& sink, double t, Real model_time) {
    Real* y = work_.y.data();
    const bool may_change = system.equations.has_on_event();
    const std::uint64_t before = may_change ? system.fingerprint(y) : 0;
    [[maybe_unused]] int count = 0;
    for (auto fired = watch_.next_fired(-1); fired.index >= 0; fired = watch_.next_fired(fired.index)) {
      if constexpr (may_have_tangents) {
        // An event that a jump or a reset sets off moves with its cause.
        if (aligned_ && phase_ == Phase::stepping) align(fired.index, model_time, count++ == 0);
      }
      sink.event(t, fired.index, fired.direction, y);
      if (system.equations.on_event(fired.index, model_time, y) == Action::stop)
        status_ = Status::stopped_by_event;
    }
    const bool changed = may_change && system.fingerprint(y) != before;
    if (changed && running() && zeno_.accumulates(t, std::abs(timeline_.schedule.t1 - t)))
      status_ = Status::events_accumulate;
    return changed;
  }

  /// Makes the tangents follow event k. One that fires beside another is followed unless that one's handler
  /// has moved it.
  TAUT_INLINE void align(int k, Real t, bool first) {
    if (!first && make_consistent(t) != Status::running) return;
    const Real reach = first ? std::numeric_limits<Real>::infinity() : Real(1e-3) * std::abs(span_.h);
    system.equations.align_with_event(k, t, work_.y.data(), work_.yp.data(), reach);
  }

  /// Takes the tangents back to a fixed time, along the slope just beyond the event, where f may have jumped.
  TAUT_INLINE Status realign(Real t) {
    aligned_ = false;
    Real* y = work_.y.data();
    const Real ahead = span_.h * clearance(t, span_.h, std::abs(span_.h) * system.norm(work_.yp.data()));
    system.copy(y, work_.spare.data());
    system.space().for_each(pass::Combine<Real>{1, y, ahead, work_.yp.data(), y});
    if (const Status beyond = make_consistent(timeline_.clock.at(ahead)); beyond != Status::running)
      return beyond;
    system.copy(work_.spare.data(), y);
    system.equations.align_with_time(y, work_.yp.data());
    return make_consistent(t);
  }

  /// Moves to the end of a step that held. False if stepping ends there.
  template <class Sink>
  TAUT_INLINE bool complete(Sink& sink) {
    const Schedule& schedule = timeline_.schedule;
    const double t = time_at(1);
    timeline_.clock.elapsed += span_.h;
    if (control_.step.lands) {
      timeline_.restart_at(t);
      if (t == timeline_.halt) timeline_.halt = schedule.t1;
      if (timeline_.jump_due()) {
        break_off(1, t);
        return false;
      }
      if (t == timeline_.edge) timeline_.enter_segment(false);
    }
    if (schedule.steady_time > 0 && is_steady()) status_ = Status::steady;
    if (control_.step.lands || schedule.every_step || !running()) {
      interpolate(1, work_.y.data());
      report_now(sink);
    }
    return running();
  }

  TAUT_INLINE void check_limits() {
    const Schedule& schedule = timeline_.schedule;
    if (system.stats.steps >= schedule.max_steps) status_ = Status::too_many_steps;
    if constexpr (!Stepper::implicit) {
      // A little stiffness is cheaper to sit out than to report.
      if (control_.stepper.stiff() && std::abs(schedule.t1 - time()) > 1e4 * std::abs(span_.h))
        status_ = Status::stiff;
    }
  }

  TAUT_INLINE bool is_steady() {
    control_.stepper.interpolate(system, Real(0.5), work_.y.data(), work_.yp.data(), 1);
    drift_ += system.norm(work_.yp.data());
    quiet_time_ += std::abs(span_.h);
    if (drift_ > 1) drift_ = quiet_time_ = 0;
    return quiet_time_ >= timeline_.schedule.steady_time && !timeline_.jumps_left();
  }

  /// Takes the jumps that are due, makes the state consistent, and fires the events that either set off.
  template <class Sink>
  TAUT_INLINE void settle(Sink& sink) {
    const double t = timeline_.clock.origin;
    // At t0, events first see the start as given, and a dose acts on consistent values.
    const bool looks_first = !begun_ && (watching() || system.equations.implicit());
    begun_ = true;
    if (!looks_first && timeline_.jump_due()) {
      while (timeline_.jump_due()) {
        const int k = timeline_.schedule.jumps[timeline_.next_jump++].index;
        sink.jump(t, k, work_.y.data());
        system.equations.on_jump(k, static_cast<Real>(t), work_.y.data());
      }
      timeline_.enter_segment(true);
    } else if (t == timeline_.edge && !timeline_.jump_due() && t != timeline_.schedule.t0) {
      timeline_.enter_segment(false);
    }
    if (t == timeline_.halt) timeline_.halt = timeline_.schedule.t1;

    const Real at = timeline_.clock.at(0);
    status_ = make_consistent(at);
    bool changed = false;
    if constexpr (may_have_events) {
      if (running() && watching()) {
        const auto found = watch_.resume(sampler(at), timeline_.sign * nearby());
        status_ = found.status;
        changed = found.fires && fire(sink, t, at);
        if (status_ == Status::stopped_by_event) report_end(sink);
      }
    }
    if (!running() || changed || timeline_.jump_due()) return;
    if constexpr (may_have_tangents) {
      if (aligned_) status_ = realign(at);
      if (!running()) return;
    }
    phase_ = Phase::settled;
    drift_ = quiet_time_ = 0;
    report_now(sink);
  }

  /// A short time, for differences.
  TAUT_INLINE Real nearby() const {
    const double room = std::abs(timeline_.edge - timeline_.now());
    return static_cast<Real>(room > 0 ? 1e-7 * room : 1);
  }

  /// Samples the event functions at the y and yp in the workspace.
  TAUT_INLINE auto sampler(Real t) {
    return [this, t](Real* g, Real* slope) {
      const Real dt = timeline_.edge == timeline_.now() ? 0 : timeline_.sign * nearby();
      system.space().for_each(pass::Scale<Real>{dt, work_.yp.data(), work_.spare.data()});
      system.equations.events(t, dt, work_.y.data(), work_.spare.data(), 1, g, slope);
    };
  }

  TAUT_INLINE Status make_consistent(Real t) {
    if (!system.finite(work_.y.data())) return Status::not_finite;
    if constexpr (may_be_implicit) {
      if (system.equations.implicit()) {
        // Such a start has hidden constraints, and is taken as given.
        if (requires { Stepper::takes_higher_index; } && system.equations.has_indices())
          return Status::running;
        const Clock<Real>& clock = timeline_.clock;
        const Real later = std::max(clock.earliest, std::min(t + timeline_.sign * nearby(), clock.latest));
        const auto span = static_cast<Real>(std::abs(timeline_.schedule.t1 - timeline_.schedule.t0));
        return consistency_.restore(system, t, later, span, work_.y.data(), work_.yp.data());
      }
    }
    system.rhs(t, work_.y.data(), work_.yp.data());
    return system.finite(work_.yp.data()) ? Status::running : Status::not_finite;
  }

  /// Reports the state in the workspace.
  template <class Sink>
  TAUT_INLINE void report(Sink& sink, double t) {
    const Clock<Real>& clock = timeline_.clock;
    system.equations.outputs(std::max(clock.earliest, std::min(static_cast<Real>(t), clock.latest)),
                             work_.y.data(), outputs_.data());
    if (!sink.row(t, work_.y.data(), outputs_.data()) && running()) status_ = Status::cancelled;
    last_row_ = t;
  }

  /// Reports the state in the workspace for all that is due at the present time.
  template <class Sink>
  TAUT_INLINE void report_now(Sink& sink) {
    const Schedule& schedule = timeline_.schedule;
    const bool ends = timeline_.at_end();
    while (status_ != Status::cancelled) {
      double t = time();
      if (timeline_.save_due(timeline_.clock.elapsed)) {
        t = schedule.save_at[timeline_.next_save++];
      } else if (t == last_row_ || (running() && !(schedule.every_step && (ends || t != schedule.t1)))) {
        break;  // Steps below the spacing of doubles share their time, and only one is reported.
      }
      report(sink, t);
    }
    if (ends && running()) status_ = Status::finished;
  }

  template <class Sink>
  TAUT_INLINE void report_end(Sink& sink) {
    last_row_ = std::numeric_limits<double>::quiet_NaN();
    report_now(sink);
  }

  Timeline<Real> timeline_;
  Workspace<Sys> work_;
  StepControl<Sys, Stepper> control_;
  std::conditional_t<may_be_implicit, Consistency<Sys>, Absent> consistency_;
  std::conditional_t<may_have_events, EventWatch<Sys>, Absent> watch_;
  ArrayOf<typename Equations::OutputSpace, Real> outputs_;
  ZenoWatch zeno_;
  Span<Real> span_{};
  double last_row_ = std::numeric_limits<double>::quiet_NaN();
  Real drift_ = 0;
  Real quiet_time_ = 0;
  Status status_ = Status::running;
  Phase phase_ = Phase::unsettled;
  bool begun_ = false;
  bool aligned_ = false;  // tangents are taken at an event's time, which moves, and not at a fixed one
};

}  // namespace taut
TAUT_SHARED_END
