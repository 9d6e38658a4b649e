// How a model shares out its own loops: `rhs(t, y, p, dy, scratch, lanes)`.
//
//   lanes.for_each(count, f)   f(i) for each i below count, in any order; all are done when it returns
//   lanes.sum(count, f)        the same, adding up what f returns
//
// In a block of a GPU every thread runs the member. So it writes to its arrays only inside these two, and
// nests neither. Elsewhere they are plain loops.
#pragma once

#include <taut/linalg/portability.hpp>

#include <type_traits>

TAUT_SHARED_BEGIN
namespace taut {

struct OneLane {
  template <class F>
  TAUT_FN static void for_each(int count, const F& f) {
    for (int i = 0; i < count; ++i) f(i);
  }

  template <class F>
  TAUT_FN static auto sum(int count, const F& f) {
    std::remove_cvref_t<decltype(f(0))> total(0);
    for (int i = 0; i < count; ++i) total += f(i);
    return total;
  }
};

/// A space whose threads all run the driver, and so can all run a model.
template <class S>
concept HasLanes = requires { typename S::Lanes; };

template <class S>
TAUT_FN auto lanes_of() {
  if constexpr (HasLanes<S>) {
    return typename S::Lanes{};
  } else {
    return OneLane{};
  }
}

}  // namespace taut
TAUT_SHARED_END
