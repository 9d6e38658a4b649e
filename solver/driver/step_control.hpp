// Takes steps: chooses their size, judges each attempt, and gives up when no size will do.
#pragma once

#include <taut/solver/driver/first_step.hpp>
#include <taut/solver/driver/timeline.hpp>
#include <taut/solver/status.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

/// Lifts flagged components to zero, and returns by how much.
template <class Real>
struct LiftToZero {
  const char* flagged;
  Real* y;
  TAUT_FN Real operator()(int i) const {
    const Real below = flagged[i] != 0 && y[i] < 0 ? -y[i] : 0;
    y[i] += below;
    return below;
  }
};

}  // namespace pass

/// Three arrays that the driver and its parts share.
template <class Sys>
struct Workspace {
  typename Sys::Array y;
  typename Sys::Array yp;
  typename Sys::Array spare;

  TAUT_INLINE explicit Workspace(const Sys& system)
      : y(system.allocate()), yp(system.allocate()), spare(system.allocate()) {}
};

template <class Sys, class Stepper>
class StepControl {
  using Real = typename Sys::Real;
  /// Far less accurate than the ends of its step, so that a step had better end on a saved time.
  static constexpr bool weak_interpolant = !Stepper::multistep && Stepper::implicit;
  static constexpr int failures_when_stuck = 4;

 public:
  struct Result {
    bool accepted;
    Status status = Status::running;
  };

  Stepper stepper;
  typename Timeline<Real>::Step step{};  ///< the last one tried

  TAUT_INLINE explicit StepControl(const Sys& system) : stepper(system) {}

  /// The size of the next step.
  TAUT_INLINE Real wanted() const { return std::abs(wanted_); }

  /// Whether steps keep failing from a state that earlier ones reached, and not right after a restart: near a
  /// true singularity, restarts would crowd together.
  TAUT_INLINE bool stuck(double now) const {
    return failures_ == failures_when_stuck && moved_ &&
           std::abs(now - started_at_) >= 1e-6 * std::abs(started_at_);
  }

  /// Whether the next failure may leave it `stuck`.
  TAUT_INLINE bool struggling() const {
    return Sys::Equations::may_be_implicit && failures_ + 1 >= failures_when_stuck;
  }

  /// Starts afresh from the y and yp in `work`, which it overwrites.
  TAUT_INLINE void start(Sys& system, const Timeline<Real>& timeline, Workspace<Sys>& work) {
    const Schedule& schedule = timeline.schedule;
    system.weigh(work.y.data());
    stepper.start(system, work.y.data(), work.yp.data());
    if (schedule.first_step > 0 && wanted_ == 0) {
      wanted_ = static_cast<Real>(schedule.first_step);
    } else {
      wanted_ = first_step(system, timeline.clock, Stepper::starting_order,
                           static_cast<Real>(schedule.t1 - schedule.t0),
                           static_cast<Real>(timeline.edge - timeline.clock.origin), work.y.data(),
                           work.yp.data(), work.spare.data());
    }
    failures_ = 0;
    moved_ = false;
    started_at_ = timeline.now();
  }

  /// Sets the next step to the size wanted. False if it needs `fit_step`, and a closer look once taken.
  TAUT_INLINE bool plan_plain_step(const Timeline<Real>& timeline) {
    step.h = timeline.sign * wanted();
    step.lands = false;
    return timeline.has_room(wanted()) && !interpolant_binds_;
  }

  TAUT_INLINE void fit_step(const Timeline<Real>& timeline) {
    step = timeline.fit(wanted_, weak_interpolant ? timeline.lone_save(wanted()) : timeline.target());
  }

  /// One attempt. `interpolates` says that the interpolant will be used even where no time is saved.
  TAUT_INLINE Result try_step(Sys& system, const Timeline<Real>& timeline, Workspace<Sys>& work, bool plain,
                              bool interpolates) {
    Trial<Real> trial = stepper.attempt(system, timeline.clock, step.h);
    if (TAUT_RARELY(!plain && passes(trial))) look_closer(system, timeline, work, interpolates, trial);
    if (passes(trial) && !stepper.close(system, timeline.clock, step.h, step.lands))
      trial.outcome = Outcome::not_finite;
    if (TAUT_RARELY(!passes(trial))) return {false, retreat(system, timeline, trial)};
    return {true, accept(system, timeline, trial)};
  }

  /// The same for a plain step, with fewer branches: it does all its work before it judges any. A matrix
  /// that needs pivoting leaves the step to `try_step`.
  TAUT_INLINE Result try_straight_step(Sys& system, const Timeline<Real>& timeline) {
    system.newton.allow_pivoting(false);
    Trial<Real> trial = stepper.attempt(system, timeline.clock, step.h);
    system.newton.allow_pivoting(true);
    const bool suspect = stepper.suspects_landing(system, timeline.clock, step.h);
    if (TAUT_RARELY(suspect || !passes(trial) || !system.newton.straight())) {
      if (!system.newton.straight()) return {false};
      if (passes(trial) && !stepper.lands_well(system, step.h)) trial.outcome = Outcome::not_finite;
      if (!passes(trial)) return {false, retreat(system, timeline, trial)};
    }
    return {true, accept(system, timeline, trial)};
  }

 private:
  TAUT_INLINE Status accept(Sys& system, const Timeline<Real>& timeline, const Trial<Real>& trial) {
    const Real factor = stepper.accept(system, trial.error);
    // A step cut short by its target says nothing against the size that was wanted.
    const bool keeps = !Stepper::multistep && step.lands && factor > 2;
    wanted_ = keeps ? std::max(std::abs(factor * step.h), std::abs(wanted_)) : factor * step.h;
    failures_ = 0;
    moved_ = true;
    ++system.stats.steps;
    return too_small(timeline) && !step.lands && factor < 1 ? Status::step_too_small : Status::running;
  }

  TAUT_INLINE static bool passes(const Trial<Real>& trial) {
    return trial.outcome == Outcome::done && trial.error <= 1;
  }

  TAUT_INLINE static Real shortest(const Timeline<Real>& timeline) {
    return static_cast<Real>(4 * epsilon<double> * std::abs(timeline.clock.elapsed)) +
           std::numeric_limits<Real>::min();
  }

  TAUT_INLINE bool too_small(const Timeline<Real>& timeline) const {
    return !(wanted() > shortest(timeline));
  }

  /// Adds the errors that the method's own estimate does not cover.
  TAUT_INLINE void look_closer(Sys& system, const Timeline<Real>& timeline, Workspace<Sys>& work,
                               bool interpolates, Trial<Real>& trial) {
    if (timeline.schedule.nonnegative != nullptr) {
      const pass::LiftToZero<Real> lift{timeline.schedule.nonnegative, stepper.proposal(system)};
      trial.error = std::max(trial.error, system.norm_of(lift));
    }
    if constexpr (weak_interpolant) {
      const bool saves = timeline.save_due(timeline.clock.elapsed + 0.999 * step.h);
      if (!passes(trial) || !(interpolates || saves || interpolant_binds_)) return;
      Real error = 0;
      // The error may change its sign at one sample, so where it sets the steps there is a second.
      for (int sample = 1; sample <= 2; ++sample) {
        const Real theta = Real(0.36) * static_cast<Real>(sample);
        error = std::max(error, interpolation_error(system, timeline.clock, theta, work));
        if (error <= trial.error && !interpolant_binds_) break;
      }
      interpolant_binds_ = error > trial.error && error > Real(0.1) &&
                           timeline.next_save + 1 < timeline.schedule.save_at.size();
      trial.error = std::max(trial.error, error);
    }
  }

  /// A stiffly accurate method sees no error in stiff and algebraic components, so its steps can outgrow its
  /// interpolant. One Newton step from the interpolant, inside the step, measures by how much.
  TAUT_INLINE Real interpolation_error(Sys& system, const Clock<Real>& clock, Real theta,
                                       Workspace<Sys>& work) {
    const Real gamma = stepper.gamma();
    stepper.interpolate(system, theta, work.y.data(), work.yp.data(), gamma / step.h);
    system.defect(clock.at(theta * step.h), work.y.data(), work.yp.data(), gamma, work.spare.data());
    // The interpolant may stray where f is not defined, within the tolerance, although no step does.
    if (!system.solve(work.spare.data(), Real(0.05), Real(0.1))) return 0;
    const Real error = system.norm(work.spare.data());
    return is_finite(error) ? Real(0.5) * error : 0;
  }

  TAUT_INLINE Status retreat(Sys& system, const Timeline<Real>& timeline, const Trial<Real>& trial) {
    if (trial.outcome == Outcome::retry) return Status::running;
    ++system.stats.rejected_steps;
    const bool inaccurate = trial.outcome == Outcome::done && !std::isnan(trial.error);
    const Real factor = stepper.reject(inaccurate ? trial.error : 1);
    wanted_ = step.h * (inaccurate ? factor : Real(failures_ < 3 ? 0.25 : (failures_ < 10 ? 0.1 : 1e-5)));
    // A deep cut must not leap over the last steps that can be told apart.
    if (too_small(timeline) && std::abs(step.h) > 1000 * shortest(timeline))
      wanted_ = 100 * shortest(timeline);
    if (++failures_ < 60 && !too_small(timeline)) return Status::running;
    // Where accepted steps have shrunk this far, it is chance whether Newton or the error test fails last.
    const bool shrank = failures_ == 1 && moved_ && trial.outcome == Outcome::diverged;
    if (inaccurate || shrank) return Status::step_too_small;
    if (trial.outcome == Outcome::singular) return Status::singular_matrix;
    return trial.outcome == Outcome::diverged ? Status::newton_diverged : Status::not_finite;
  }

  double started_at_ = 0;
  Real wanted_ = 0;
  int failures_ = 0;
  bool moved_ = false;  // since the start
  bool interpolant_binds_ = false;
};

}  // namespace taut
TAUT_SHARED_END
