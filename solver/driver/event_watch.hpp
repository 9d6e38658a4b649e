// Follows the event functions along the interpolant, in pieces short enough that no crossing hides in one.
#pragma once

#include <taut/solver/driver/event_passes.hpp>
#include <taut/solver/methods/stepper.hpp>
#include <taut/solver/status.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// Times within this many resolutions of each other differ only by the rounding of many steps.
template <class Real>
inline constexpr Real blur = sizeof(Real) < sizeof(double) ? 16 : 512;

/// `Path` gives `h`, the `resolution` and the `end` of theta, and `sample(theta, g, slope)`, with slopes by
/// theta.
template <class Sys>
class EventWatch {
  using Real = typename Sys::Real;
  using EventSpace = typename Sys::Equations::EventSpace;
  using Values = ArrayOf<EventSpace, Real>;
  using Flags = ArrayOf<EventSpace, std::int8_t>;

 public:
  struct Found {
    Real theta;
    bool fires;
    Status status = Status::running;
  };

  struct Fired {
    int index;  ///< -1 when there are no more
    int direction;
  };

  TAUT_INLINE explicit EventWatch(const Sys& system) : space_(system.equations.event_space()) {
    if (!active()) return;
    allocate<Real>(g0_, slope0_, g1_, slope1_, trial_, band_);
    allocate<std::int8_t>(direction_, side_, fired_);
    system.equations.directions(direction_.data());
    // With g at zero, nothing fires at t0.
    space_.for_each(pass::Fill<Real>{0, g0_.data()});
    space_.for_each(pass::Fill<Real>{0, band_.data()});
    space_.for_each(pass::Fill<std::int8_t>{0, side_.data()});
    space_.for_each(pass::Fill<std::int8_t>{0, fired_.data()});
  }

  TAUT_INLINE bool active() const { return space_.global_size() > 0; }
  /// The event that a failure is about, or the last one that fired.
  TAUT_INLINE int culprit() const { return culprit_; }

  /// Goes on from `theta` to the next event in this step, or to its end.
  template <class Path>
  TAUT_INLINE Found search(Path& path, Real theta) {
    const Real size = std::abs(path.h);
    // Noise in g is rough at any scale, so within a step the shortest piece grows each time it has to be
    // taken.
    if (theta == 0) shortest_ = std::max(Real(1e-9), 4 * path.resolution);
    while (theta < path.end) {
      const Real wanted = reach_ > 0 ? std::max(reach_ / size, shortest_) : 1;
      const Real end = theta + Real(1.25) * wanted >= 1 ? path.end : theta + wanted;
      const Real length = end - theta;
      path.sample(end, g1_.data(), slope1_.data());
      const auto survey =
          space_.reduce(pass::Survey<Real>::none(), Merge{},
                        pass::SurveyPiece<Real>{guards(), g0_.data(), slope0_.data(), g1_.data(),
                                                slope1_.data(), length * (path.h / slope_unit_), length});
      const Real factor = clamped(Real(0.8) / std::sqrt(survey.roughness), 0.1, 10);
      if (!(survey.roughness <= 1)) {
        if (length > Real(1.3) * shortest_) {
          reach_ = std::min(factor, Real(0.5)) * length * size;
          continue;
        }
        if (!is_finite(survey.roughness)) return fail(theta, Status::event_not_finite, first_not_finite());
        shortest_ *= 2;
        reach_ = shortest_ * size;
      } else {
        reach_ = std::max(factor * length * size, end >= 1 ? reach_ : 0);
      }
      if (survey.sunk >= 0) return fail(theta, Status::events_accumulate, survey.sunk);
      slope_unit_ = path.h;
      if (survey.scan.zero || survey.scan.index >= 0) {
        theta = locate(path, theta, end, survey.scan.fraction);
        if (mark(true, path.resolution)) return {theta, true};
      } else {
        theta = end;
        move_on();
      }
    }
    return {1, false};
  }

  /// Takes up the search after a jump or a reset. `sample(g, slope)` gives slopes by time, in the direction
  /// `unit` of the solve. Events that the break carried across zero fire.
  template <class Sample>
  TAUT_INLINE Found resume(const Sample& sample, Real unit) {
    sample(g1_.data(), slope1_.data());
    if (const int bad = first_not_finite(); bad >= 0) return fail(0, Status::event_not_finite, bad);
    slope_unit_ = unit;
    reach_ = 0;
    return {0, mark(false, 0)};
  }

  /// Lets the events that just fired count as zero out to their values in `sample`.
  template <class Sample>
  TAUT_INLINE void tolerate(const Sample& sample) {
    sample(g1_.data(), slope1_.data());
    space_.for_each(pass::WidenBands<Real>{fired_.data(), g1_.data(), band_.data()});
  }

  TAUT_INLINE Fired next_fired(int after) {
    const long long code =
        space_.reduce(pass::NextFired::none, Smaller{}, pass::NextFired{fired_.data(), after});
    if (code == pass::NextFired::none) return {-1, 0};
    culprit_ = static_cast<int>(code / 2);
    return {culprit_, code % 2 == 1 ? 1 : -1};
  }

 private:
  template <class T, class... Arrays>
  TAUT_INLINE void allocate(Arrays&... arrays) const {
    (allocate_on<T>(space_, arrays), ...);
  }

  TAUT_INLINE pass::Guards<Real> guards() { return {direction_.data(), band_.data(), side_.data()}; }
  TAUT_INLINE int first_not_finite() const {
    return space_.reduce(-1, Larger{}, pass::NotFinite<Real>{g1_.data()});
  }

  TAUT_INLINE Found fail(Real theta, Status status, int event) {
    culprit_ = event;
    return {theta, false, status};
  }

  TAUT_INLINE void move_on() {
    take(g0_, g1_);
    take(slope0_, slope1_);
  }

  TAUT_INLINE bool mark(bool continuous, Real blur) {
    const int count =
        space_.reduce(0, Sum{},
                      pass::MarkCrossings<Real>{guards(), g0_.data(), g1_.data(), slope1_.data(), blur,
                                                continuous, fired_.data()});
    move_on();
    return count > 0;
  }

  TAUT_INLINE EventScan<Real> scan(const Values& later) {
    return space_.reduce(EventScan<Real>::none(), Merge{},
                         pass::ScanCrossings<Real>{guards(), g0_.data(), later.data()});
  }

  /// Narrows the bracket onto its first crossing by the Illinois method, and leaves g1 just beyond it.
  template <class Path>
  TAUT_INLINE Real locate(Path& path, Real low, Real high, Real fraction) {
    const Real end = high;
    Real bias = 1;  // of the value at `low`
    int last_moved = 0;
    for (int k = 0; high - low > path.resolution; ++k) {
      const Real back = k >= 12 && k % 2 == 0 ? Real(0.5) : fraction / (fraction + bias * (1 - fraction));
      const Real margin = path.resolution / 2;
      const Real middle = std::max(low + margin, std::min(high - back * (high - low), high - margin));
      path.sample(middle, trial_.data(), slope1_.data());
      EventScan<Real> found = scan(trial_);
      const int moved = found.zero || found.index >= 0 ? 1 : -1;
      if (moved > 0) {
        high = middle;
        take(g1_, trial_);
      } else {
        low = middle;
        take(g0_, trial_);
        found = scan(g1_);
      }
      bias = moved != last_moved ? 1 : (moved > 0 ? bias / 2 : bias * 2);
      last_moved = moved;
      fraction = found.fraction;
    }
    // Crossings that only rounding tells apart are simultaneous.
    high = std::min(end, high + blur<Real> / 8 * path.resolution);
    path.sample(high, g1_.data(), slope1_.data());
    return high;
  }

  EventSpace space_;
  Values g0_;
  Values slope0_;
  Values g1_;
  Values slope1_;
  Values trial_;
  Values band_;
  Flags direction_;
  Flags side_;
  Flags fired_;
  Real slope_unit_ = 1;  // the time by which slope0 is scaled
  Real reach_ = 0;       // the length in time of the next piece, or 0 if not yet known
  Real shortest_ = 0;    // in theta
  int culprit_ = -1;
};

/// Tells from their times when resets accumulate: in a geometric series, or all at once.
class ZenoWatch {
 public:
  TAUT_INLINE bool accumulates(double t, double remaining) {
    const double gap = std::abs(t - last_);
    const bool first = count_++ == 0;
    last_ = t;
    if (first) return false;
    crowded_ = gap <= 1e-12 * std::abs(t) ? crowded_ + 1 : 0;
    if (gap == 0) return crowded_ > max_crowd;
    const double ratio = gap / gap_;
    shrinking_ = gap < gap_ ? shrinking_ + 1 : 0;
    run_ = shrinking_ == 0 ? gap : run_ + gap;
    gap_ = gap;
    const double rest = gap * ratio / (1 - ratio);
    return crowded_ > max_crowd || (shrinking_ >= 8 && rest < 1e-4 * run_ && rest < remaining);
  }

 private:
  static constexpr int max_crowd = 1000;

  double last_ = 0;
  double gap_ = 0;
  double run_ = 0;  // the time over which the gaps have been shrinking
  long long count_ = 0;
  int shrinking_ = 0;
  int crowded_ = 0;
};

}  // namespace taut
TAUT_SHARED_END
