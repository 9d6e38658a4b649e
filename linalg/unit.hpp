#pragma once

#include <taut/linalg/portability.hpp>

namespace taut::detail {

/// The typical size of a component that has this weight. A zero tolerance must not make it zero.
TAUT_FN double unit_of(double weight) { return 1 / (weight < 1e100 ? weight : 1e100); }

}  // namespace taut::detail
