#pragma once

#include <taut/linalg/portability.hpp>

#include <limits>

namespace taut {

/// What happened to some event functions between their values g0 and their later values g1.
template <class Real>
struct EventScan {
  bool zero;      ///< some g1 is exactly zero
  Real fraction;  ///< the largest |g1 / (g1 - g0)| over sign changes, which marks the earliest of them
  int index;      ///< the lowest component that has this fraction, or -1 if no sign changed

  TAUT_FN static EventScan none() { return {false, 0, -1}; }

  /// Component `i` alone. Signs are compared, since the product g0 g1 can underflow.
  TAUT_FN static EventScan of(Real g0, Real g1, int i) {
    if (!((g0 < 0 && g1 > 0) || (g0 > 0 && g1 < 0))) return {g1 == 0, 0, -1};
    const Real before = g0 < 0 ? -g0 : g0;
    const Real after = g1 < 0 ? -g1 : g1;
    if (before + after <= std::numeric_limits<Real>::max()) return {false, after / (before + after), i};
    return {false, before == after ? Real{0.5} : 1 / (1 + before / after), i};
  }

  TAUT_FN static EventScan merge(const EventScan& a, const EventScan& b) {
    // As unsigned, -1 comes last, so a sign change wins even if its fraction underflowed.
    const bool lower = static_cast<unsigned>(b.index) < static_cast<unsigned>(a.index);
    const bool take_b = b.fraction > a.fraction || (b.fraction == a.fraction && lower);
    return {a.zero || b.zero, take_b ? b.fraction : a.fraction, take_b ? b.index : a.index};
  }

  bool operator==(const EventScan&) const = default;
};

}  // namespace taut
