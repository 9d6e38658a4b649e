// The passes over the event functions.
#pragma once

#include <taut/linalg/event_scan.hpp>
#include <taut/solver/system.hpp>

#include <cstdint>

TAUT_SHARED_BEGIN
namespace taut::pass {

/// What decides whether each event function may fire.
template <class Real>
struct Guards {
  const std::int8_t* direction;  ///< that it fires in, or 0 for both
  Real* band;                    ///< it counts as zero until it has left [-band, band], after it fired
  std::int8_t* side;             ///< on which it should leave the band, if a reset turned it back

  TAUT_INLINE void release(int k, Real g) const {
    if ((band[k] == 0 && side[k] == 0) || std::abs(g) <= band[k]) return;
    band[k] = 0;
    side[k] = 0;
  }

  /// The direction in which k fires between two values, or 0. A zero has no sign to change.
  TAUT_INLINE int crossing(int k, Real g0, Real g1) const {
    if (!(std::abs(g0) > band[k]) || (g0 > 0 ? g1 > 0 : g1 < 0)) return 0;
    const int way = g0 > 0 ? -1 : 1;
    return direction[k] == -way ? 0 : way;
  }

  TAUT_INLINE EventScan<Real> scan(int k, Real g0, Real g1) const {
    return crossing(k, g0, g1) != 0 ? EventScan<Real>::of(g0, g1, k) : EventScan<Real>::none();
  }
};

template <class Real>
struct Survey {
  EventScan<Real> scan;
  Real
      roughness;  ///< above 1 where the ends do not show all that g does between them; NaN if g is not finite
  int sunk;       ///< an event that never came back from its reset, or -1

  TAUT_FN static Survey none() { return {EventScan<Real>::none(), 0, -1}; }
  TAUT_FN static Survey merge(const Survey& a, const Survey& b) {
    return {EventScan<Real>::merge(a.scan, b.scan), Larger{}(a.roughness, b.roughness),
            Larger{}(a.sunk, b.sunk)};
  }
};

/// Judges a piece of a step by the values and slopes at its ends. They show all if g is monotone between
/// them, or bends too little to reach zero.
template <class Real>
struct SurveyPiece {
  Guards<Real> guards;
  const Real* g0;
  const Real* slope0;
  const Real* g1;
  const Real* slope1;
  Real length0;  ///< the piece, in the unit of each slope
  Real length1;

  TAUT_INLINE Survey<Real> operator()(int k) const {
    const Real a = g0[k];
    const Real b = g1[k];
    guards.release(k, a);
    const Real rise = b - a;
    const Real bend = std::max(std::abs(length0 * slope0[k] - rise), std::abs(length1 * slope1[k] - rise));
    const Real clearance = (a > 0) == (b > 0) ? std::min(std::abs(a), std::abs(b)) : 0;
    const Real allowed = std::max({std::abs(rise) / 2, clearance, std::numeric_limits<Real>::min()});
    const bool sunk = guards.side[k] * b < -guards.band[k];
    return {guards.scan(k, a, b), std::min(bend / allowed, Real(1e6)) + b * 0, sunk ? k : -1};
  }
};

template <class Real>
struct ScanCrossings {
  Guards<Real> guards;
  const Real* g0;
  const Real* g1;
  TAUT_INLINE EventScan<Real> operator()(int k) const { return guards.scan(k, g0[k], g1[k]); }
};

/// Notes which events fire between g0 and g1, and sets their bands. Returns 1 for each.
template <class Real>
struct MarkCrossings {
  Guards<Real> guards;
  const Real* g0;
  const Real* g1;
  const Real* slope1;
  Real blur;  ///< of the time, in the unit of the slope
  bool continuous;
  std::int8_t* fired;

  TAUT_INLINE int operator()(int k) const {
    guards.release(k, g0[k]);
    const int way = guards.crossing(k, g0[k], g1[k]);
    if (way == 0) {
      // A reset may have turned back an event that has just fired.
      const bool turned = fired[k] * slope1[k] < 0 && std::abs(g1[k]) <= guards.band[k];
      if (!continuous && turned) guards.side[k] = static_cast<std::int8_t>(-fired[k]);
      fired[k] = 0;
      return 0;
    }
    fired[k] = static_cast<std::int8_t>(way);
    guards.band[k] = continuous ? 2 * std::max(std::abs(g1[k]), blur * std::abs(slope1[k])) : 0;
    guards.side[k] = 0;
    return 1;
  }
};

template <class Real>
struct WidenBands {
  const std::int8_t* fired;
  const Real* g;
  Real* band;
  TAUT_INLINE void operator()(int k) const {
    if (fired[k] != 0) band[k] = std::max(band[k], 2 * std::abs(g[k]));
  }
};

template <class Real>
struct NotFinite {
  const Real* g;
  TAUT_INLINE int operator()(int k) const { return is_finite(g[k]) ? -1 : k; }
};

/// 2 k + 1 for an event after `after` that fired rising, and 2 k for one that fired falling.
struct NextFired {
  static constexpr long long none = std::numeric_limits<long long>::max();
  const std::int8_t* fired;
  int after;
  TAUT_FN long long operator()(int k) const {
    return k > after && fired[k] != 0 ? 2LL * k + (fired[k] > 0 ? 1 : 0) : none;
  }
};

}  // namespace taut::pass
TAUT_SHARED_END
