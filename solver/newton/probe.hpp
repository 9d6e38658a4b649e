#pragma once

#include <taut/linalg/portability.hpp>

#include <cmath>

TAUT_SHARED_BEGIN
namespace taut {

/// A number in [1, 2) or its negative, with no pattern in i that a model would share.
template <class Real>
TAUT_FN Real scattered(long long i) {
  unsigned x = static_cast<unsigned>(i + 1) * 2654435761U;
  x = (x ^ (x >> 15U)) * 2246822519U;
  return (1 + static_cast<Real>(x) * Real(0x1p-32)) * ((x & 0x100U) != 0 ? -1 : 1);
}

/// Its size, so that sums do not cancel by design.
TAUT_INLINE double scramble(int i) { return std::fabs(scattered<double>(i)); }

namespace pass {

/// A direction of about one tolerance in each component. `salt` picks another.
template <class Real>
struct Probe {
  const Real* weight;
  long long salt;
  TAUT_FN Real operator()(int i) const { return scattered<Real>(salt + i) / weight[i]; }
};

}  // namespace pass
}  // namespace taut
TAUT_SHARED_END
