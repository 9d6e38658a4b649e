// Where a solve stands in time, and what lies ahead of it.
#pragma once

#include <taut/linalg/view.hpp>
#include <taut/solver/methods/stepper.hpp>

TAUT_SHARED_BEGIN
namespace taut {

struct Jump {
  double t;
  int index;  ///< in Options::jumps
};

/// What the driver needs of the options. The lists lie within the interval, in the order met, in memory that
/// the driver can read.
struct Schedule {
  double t0 = 0;
  double t1 = 0;
  View<const double> save_at{};
  View<const Jump> jumps{};
  View<const double> knots{};
  long long max_steps = 1'000'000;
  double first_step = 0;
  double max_step = 0;
  double steady_time = 0;
  const char* nonnegative = nullptr;  ///< a flag for each component, on the space
  bool every_step = false;            ///< is reported
  bool interpolates = false;          ///< anywhere, besides the saved times

  TAUT_FN bool stops_on_the_way() const {
    const int first = save_at.size() > 0 && save_at[0] == t0 ? 1 : 0;
    return jumps.size() > 0 || knots.size() > 0 || (first < save_at.size() && save_at[first] != t1);
  }

  TAUT_FN bool bears_on_every_step() const {
    return max_step > 0 || steady_time > 0 || nonnegative != nullptr || every_step || interpolates;
  }
};

/// Where a step lies.
template <class Real>
struct Span {
  double origin;
  double start;  ///< from the origin
  Real h;
  Real used;  ///< the part of it that holds, which an event may cut short
};
using StepSpan = Span<double>;

template <class Real>
struct Timeline {
  static constexpr auto stretch = Real(1.03);  ///< of a step that would just miss its target
  static constexpr int equal_steps = 3;        ///< before a target

  Schedule schedule;
  Real sign;
  Clock<Real> clock;
  double edge;       ///< the next jump or knot, or else t1
  double halt;       ///< where the caller wants a step to end
  double clear = 0;  ///< a distance from the origin within which steps are known to meet nothing
  int next_save = 0;
  int next_jump = 0;
  int next_knot = 0;

  TAUT_INLINE explicit Timeline(const Schedule& given)
      : schedule(given),
        sign(given.t1 < given.t0 ? -1 : 1),
        clock{given.t0, 0, static_cast<Real>(given.t0), static_cast<Real>(given.t0)},
        edge(given.t0),
        halt(given.t1) {}

  TAUT_FN bool before(double a, double b) const { return sign > 0 ? a < b : a > b; }
  TAUT_FN double now() const { return clock.origin + clock.elapsed; }
  TAUT_FN double target() const { return before(halt, edge) ? halt : edge; }
  TAUT_FN bool at_end() const { return clock.origin == schedule.t1; }
  TAUT_FN bool jumps_left() const { return next_jump < schedule.jumps.size(); }
  TAUT_FN bool jump_due() const { return jumps_left() && !before(clock.origin, schedule.jumps[next_jump].t); }

  /// Whether the next saved time lies at or before `offset` from the origin.
  TAUT_FN bool save_due(double offset) const {
    return next_save < schedule.save_at.size() && !before(offset, schedule.save_at[next_save] - clock.origin);
  }

  TAUT_INLINE void restart_at(double t) {
    clock.origin = before(edge, t) ? edge : t;
    clock.elapsed = 0;
    clear = 0;
  }

  TAUT_INLINE void halt_at(double t) {
    halt = t;
    clear = 0;
  }

  TAUT_INLINE void look_ahead() {
    clear = sign * (target() - clock.origin);
    if (next_save < schedule.save_at.size())
      clear = std::min(clear, sign * (schedule.save_at[next_save] - clock.origin));
  }

  /// Whether `fit` would leave a step of this size as it is, and no saved time lies in it.
  TAUT_INLINE bool has_room(Real size) const {
    return std::abs(clock.elapsed) + equal_steps * double{stretch} * size < clear;
  }

  /// Looks ahead from the origin, once any jumps there have been taken. If `past` one, or past a knot, the
  /// model sees only times beyond it.
  TAUT_INLINE void enter_segment(bool past) {
    const double t = clock.origin;
    for (; next_knot < schedule.knots.size() && !before(t, schedule.knots[next_knot]); ++next_knot)
      past = true;
    bool breaks = jumps_left();
    edge = breaks ? schedule.jumps[next_jump].t : schedule.t1;
    if (next_knot < schedule.knots.size() && !before(edge, schedule.knots[next_knot])) {
      edge = schedule.knots[next_knot];
      breaks = true;
    }
    const auto start = static_cast<Real>(t);
    const auto end = static_cast<Real>(edge);
    const Real first = past ? std::nextafter(start, end) : start;
    const Real last = breaks ? std::nextafter(end, start) : end;
    clock.earliest = sign > 0 ? first : last;
    clock.latest = sign > 0 ? last : first;
  }

  struct Step {
    Real h;
    bool lands;
    double end;  ///< if it lands
  };

  /// The next saved time, if steps of this size can land on it and leave no sliver. Otherwise the target.
  TAUT_INLINE double lone_save(Real size) const {
    const double end = target();
    if (next_save >= schedule.save_at.size()) return end;
    const double t = schedule.save_at[next_save];
    const double following = next_save + 1 < schedule.save_at.size() ? schedule.save_at[next_save + 1] : end;
    const double room = std::min(sign * (following - t), sign * (end - t));
    return room > size && sign * (t - clock.origin - clock.elapsed) > 0.1 * size ? t : end;
  }

  /// The step to take towards `end`, given the one wanted. The last few are made equal.
  TAUT_INLINE Step fit(Real wanted, double end) const {
    const auto remaining = static_cast<Real>(sign * (end - clock.origin - clock.elapsed));
    Real size = std::abs(wanted);
    Real stretched = stretch * size;
    if (schedule.max_step > 0) {
      size = std::min(size, static_cast<Real>(schedule.max_step));
      stretched = std::min(stretched, static_cast<Real>(schedule.max_step));
    }
    if (remaining <= stretched) return {sign * remaining, true, end};
    if (remaining < equal_steps * stretched) size = remaining / std::ceil(remaining / stretched);
    return {sign * size, false, end};
  }
};

}  // namespace taut
TAUT_SHARED_END
