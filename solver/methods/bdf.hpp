// The numerical differentiation formulas of orders 1 to 5, with quasi-constant steps.
#pragma once

#include <taut/solver/methods/corrector.hpp>
#include <taut/solver/methods/ndf.hpp>

TAUT_SHARED_BEGIN
namespace taut {

template <class Sys>
class Bdf {
  using Real = typename Sys::Real;
  using Array = typename Sys::Array;
  /// Most steps are as long as the last, and long vectors are worth a guess that saves a pass.
  static constexpr bool predicts_early = !StaticSpace<typename Sys::StateSpace>;

 public:
  static constexpr bool multistep = true;
  static constexpr bool implicit = true;
  static constexpr int starting_order = 1;

  TAUT_INLINE explicit Bdf(const Sys& system)
      : y_(system.allocate()),
        slope_(system.allocate()),
        predicted_(system.allocate()),
        last_correction_(system.allocate()),
        last_finite_(system.allocate()),
        strictness_(strictness(system.tolerances.rtol, 1e-7, 0.2F)),
        corrector_(system, 0.1 / strictness_, 4) {
    allocate_all(system, z_);
  }

  TAUT_INLINE void start(Sys& system, const Real* y, const Real* yp) {
    system.copy(y, z_[0].data());
    system.copy(y, last_finite_.data());
    system.copy(yp, z_[1].data());
    system.space().for_each(pass::Fill<Real>{0, last_correction_.data()});
    corrector_.forget();
    order_ = next_order_ = 1;
    h_ = 1;
    equal_steps_ = 0;
    attempts_ = 0;
    max_growth_ = 1000;
    climbing_ = true;
    predicted_early_ = false;
  }

  TAUT_INLINE Trial<Real> attempt(Sys& system, const Clock<Real>& clock, Real h) {
    if (attempts_ > 1) recover(system, clock);
    const bool predicted = predicts_early && predicted_early_ && h == h_ && next_order_ == order_;
    predicted_early_ = false;
    if (next_order_ != order_) change_order(system);
    ++attempts_;
    tried_ = h;

    const Real t = clock.at(h);
    const Real ratio = h / h_;
    const Real gamma = gain() * h;
    if (!predicted) {
      system.space().for_each(ndf::Evaluate<Real>{history<const Real>(*this), ratio, gain() * ratio,
                                                  y_.data(), slope_.data(), predicted_.data()});
    }
    if (!corrector_.prepare(system, t, gamma, y_.data(), slope_.data())) return {Outcome::singular};

    const Outcome outcome = corrector_.solve(
        system, gamma, y_.data(), slope_.data(),
        [&](const Real* y, const Real* z, Real* out) { system.defect(t, y, z, gamma, out); });
    wary_ = wary_ || outcome == Outcome::not_finite;
    if (outcome != Outcome::done) return {outcome};
    const Real known = corrector_.sole_change();
    return {outcome, error_constant(order_) * (known >= 0 ? known : system.norm_of(correction()))};
  }

  TAUT_INLINE Real* proposal(Sys& system) {
    corrector_.settle(system, y_.data(), slope_.data());
    return y_.data();
  }

  /// Newton's last change goes unchecked, to save a call of f, until f has once been non-finite.
  TAUT_INLINE bool close(Sys& system, const Clock<Real>& clock, Real h, bool lands) {
    if (!wary_ && !lands) return true;
    system.defect(clock.at(h), proposal(system), slope_.data(), corrector_.gamma(), corrector_.work());
    const bool finite = system.finite(corrector_.work());
    system.copy(y_.data(), corrector_.work());
    wary_ = wary_ || !finite;
    return finite;
  }

  TAUT_INLINE Real accept(Sys& system, Real error) {
    const Real ratio = tried_ / h_;
    const ndf::Landing<Real> landing = close_iteration();
    const ndf::Prediction<Real> next{gain(), y_.data(), slope_.data(), predicted_.data()};
    ndf::Shift<Real, predicts_early> shift{
        history<Real>(*this), {1}, {}, landing, last_correction_.data(), system.tolerances,
        system.weight.data(), next};
    TAUT_UNROLL
    for (int j = 1; j < ndf::rows; ++j) {
      shift.power[j] = shift.power[j - 1] * ratio;
      shift.update[j] = ndf::constant<Real>(order_, [j](const ndf::Order& c) { return c.update[j]; });
    }
    equal_steps_ = std::abs(ratio - 1) < Real(0.02) ? equal_steps_ + 1 : 1;
    h_ = tried_;
    attempts_ = 0;
    predicted_early_ = predicts_early;
    // The formulas are stable, and their neighbours' errors known, only after enough equal steps.
    if (equal_steps_ <= order_) {
      system.space().for_each(shift);
      return error > Real(0.6) ? Real(0.9) * growth(error, order_) : 1;  // or the next may well be rejected
    }
    return choose_step_and_order(system, error,
                                 system.space().reduce(ndf::Neighbours<Real>{}, Merge{}, shift));
  }

  TAUT_INLINE Real reject(Real error) {
    max_growth_ = 10;
    climbing_ = climbing_ && order_ == 1;
    if (attempts_ > 1) next_order_ = std::max(1, order_ - 1);
    return clamped(growth(error, order_), attempts_ > 2 ? 0.01 : 0.1, attempts_ > 1 ? 0.5 : 0.9);
  }

  TAUT_INLINE void interpolate(const Sys& system, Real theta, Real* y, Real* slope, Real scale) const {
    system.space().for_each(
        ndf::Evaluate<Real>{history<const Real>(*this), theta - 1, scale, y, slope, nullptr});
  }

  TAUT_INLINE void copy_state(const Sys& system, Real* out) const { system.copy(z_[0].data(), out); }
  TAUT_INLINE void forget_factors() { corrector_.forget(); }

 private:
  template <class T, class Self>
  TAUT_INLINE static ndf::History<T> history(Self& self) {
    ndf::History<T> result{{}, self.order_};
    TAUT_UNROLL
    for (int j = 0; j < ndf::rows; ++j) result.z[j] = self.z_[j].data();
    return result;
  }

  TAUT_INLINE ndf::Correction<Real> correction() const { return {slope_.data(), predicted_.data()}; }

  /// Keeps the last iterate at which f was evaluated, and tells where the step's end is found.
  TAUT_INLINE ndf::Landing<Real> close_iteration() {
    if (const Real owed = corrector_.owed(); owed != 0) {
      take(last_finite_, y_);
      return {last_finite_.data(), corrector_.work(), corrector_.work(), owed, 0, 1};
    }
    corrector_.hand_over(last_finite_);
    return {y_.data(), slope_.data(), predicted_.data(), 1, -1, 0};
  }

  TAUT_INLINE Real gain() const {
    return ndf::constant<Real>(order_, [](const ndf::Order& c) { return c.gain; });
  }

  TAUT_INLINE Real error_constant(int order) const {
    return strictness_ * ndf::constant<Real>(order, [](const ndf::Order& c) { return c.error; });
  }

  TAUT_INLINE static Real factorial(int order) {
    return ndf::constant<Real>(order, [](const ndf::Order& c) { return c.factorial; });
  }

  /// Aims well below the tolerance, since a step size is kept for several steps.
  TAUT_INLINE static Real growth(Real error, int order) {
    return rough_power(Real(4) * error, -1 / static_cast<float>(order + 1));
  }

  TAUT_INLINE Real choose_step_and_order(const Sys& system, Real error,
                                         const ndf::Neighbours<Real>& neighbours) {
    const long long count = system.space().global_size();
    Real best = growth(error, order_);
    int order = order_;
    if (order_ > 1) {
      const Real lower_error = error_constant(order_ - 1) * factorial(order_) * neighbours.lower.norm(count);
      if (const Real lower = growth(lower_error, order_ - 1); lower > best) {
        best = lower;
        order = order_ - 1;
      }
    }
    if (order_ < ndf::max_order) {
      const Real higher_error = error_constant(order_ + 1) * neighbours.higher.norm(count);
      if (const Real higher = growth(Real(1.5) * higher_error, order_ + 1); higher > best) {
        best = higher;
        order = order_ + 1;
      }
    }
    // After a start, what the lower orders left in the history hides how much the next one would gain.
    climbing_ = climbing_ && order_ < ndf::max_order && order >= order_ && best > 2;
    if (climbing_) order = order_ + 1;
    // A small change does not repay the factorization and the wait that follow it.
    if (best > Real(0.9) && best < Real(1.2)) return 1;
    next_order_ = order;
    best = std::min(best, max_growth_);
    max_growth_ = 10;
    return best;
  }

  TAUT_INLINE void change_order(Sys& system) {
    const bool raising = next_order_ > order_;
    ndf::ChangeOrder<Real> change{
        history<Real>(*this), {}, last_correction_.data(), raising ? 1 / factorial(next_order_) : 0};
    change.history.order = raising ? next_order_ : order_;
    TAUT_UNROLL
    for (int j = 1; j < ndf::rows; ++j) {
      change.vanishing[j] =
          ndf::constant<Real>(change.history.order, [j](const ndf::Order& c) { return c.vanishing[j]; });
    }
    system.space().for_each(change);
    order_ = next_order_;
    equal_steps_ = 0;
  }

  /// After repeated failures, looks for the cause in the state that they start from.
  TAUT_INLINE void recover(Sys& system, const Clock<Real>& clock) {
    Real* defect = corrector_.work();
    system.defect(clock.at(0), z_[0].data(), z_[1].data(), h_, defect);
    if (!system.finite(defect)) {
      // Go back to the last iterate at which f was seen finite, which lies within the tolerance.
      system.copy(last_finite_.data(), z_[0].data());
      wary_ = true;
    } else if (attempts_ > 2 && !system.equations.implicit()) {
      // The history misleads: keep only y, and f there.
      system.space().for_each(pass::Combine<Real>{1, z_[1].data(), 1, defect, z_[1].data()});
      order_ = next_order_ = 1;
      equal_steps_ = 0;
    }
  }

  Array z_[ndf::rows];
  Array y_;
  Array slope_;      // gamma y'
  Array predicted_;  // the same before Newton; the two differ by the correction to y
  Array last_correction_;
  Array last_finite_;
  Real strictness_;
  Corrector<Sys> corrector_;
  Real h_ = 1;
  Real tried_ = 1;
  Real max_growth_ = 1;
  int order_ = 1;
  int next_order_ = 1;
  int equal_steps_ = 0;
  int attempts_ = 0;  // since the last accepted step
  bool wary_ = false;
  bool climbing_ = false;
  bool predicted_early_ = false;
};

}  // namespace taut
TAUT_SHARED_END
