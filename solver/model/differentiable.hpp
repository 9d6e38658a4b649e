#pragma once

#include <taut/solver/model/model_passes.hpp>

namespace taut::detail {

template <class M, class... Members>
inline constexpr bool all_generic = ((!member::Has<M, Members> || member::Generic<M, Members>) && ...);

/// Whether all that a solution depends on takes dual numbers. False only after a message.
template <class M>
constexpr bool has_derivatives() {
  using Dual = ad::Dual<double>;
  constexpr bool events =
      !HasOnEvent<M> || requires(const M& m, View<Dual> y) { m.on_event(0, Dual(), y, y); };
  constexpr bool jumps = !HasOnJump<M> || requires(const M& m, View<Dual> y) { m.on_jump(0, Dual(), y, y); };
  constexpr bool generic =
      Differentiable<M> && events && jumps &&
      all_generic<M, member::Mass, member::Event, member::Output, member::Initial, member::Integrand>;
  static_assert(
      generic,
      "derivatives and integrals run the model on dual numbers: declare t, y and p as `auto` in each of "
      "its members");
  constexpr bool integrals_agree = member::Has<M, member::Integrand> == (static_integrals<M>() != 0);
  static_assert(integrals_agree,
                "integrals need both a count, `static constexpr int integrals = N;`, and "
                "`TAUT_FN void integrand(auto t, auto y, auto p, auto q) const`");
  return generic && integrals_agree;
}

}  // namespace taut::detail
