// The types of a solve that runs in one thread, be it a CPU core or a thread of a kernel.
#pragma once

#include <taut/solver/driver/driver.hpp>
#include <taut/solver/methods/steppers.hpp>
#include <taut/solver/model/equations.hpp>
#include <taut/solver/model/stiff_part.hpp>
#include <taut/solver/newton/unrolled_newton.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// A model whose counts are small and known at compile time, and whose Jacobian comes from dual numbers.
template <class M>
concept Small = static_size<M>() > 0 && static_size<M>() <= max_unrolled_size&& static_events<M>() >= 0 &&
                static_events<M>() <= 128 && static_outputs<M>() >= 0 && static_outputs<M>() <= 128 &&
                static_scratch<M>() >= 0 && static_scratch<M>() <= 1024 && Differentiable<M> &&
                (!HasMass<M> || member::Generic<M, member::Mass>);

/// Whether a method can take a model's form, as far as its type tells.
template <class M>
constexpr bool can_take(Method method) {
  if (method == Method::tsit5) return !Implicit<M>;
  if (method == Method::imex4) return !Implicit<M> && member::Has<M, member::Stiff>;
  return method != Method::rodas5p || !FullyImplicit<M>;
}

/// The Newton system of an explicit method.
struct NoNewton {
  NoNewton() = default;
  template <class Spill>
  TAUT_FN explicit NoNewton(const Spill& /*unused*/) {}
};

/// Linearizes a model's stiff part alone.
template <class Newton, class M>
struct OfStiffPart : Newton {
  using Newton::Newton;

  template <class P, class Real>
  TAUT_INLINE void linearize(const M& model, const P& p, const Point<Real>& at, Stats& stats) {
    Newton::linearize(SmallStiffPart<M>{stiff_part(model)}, p, at, stats);
  }
};

template <class Real, Small M, Method method>
struct SmallSystem {
  static constexpr bool complex = method == Method::radau5;
  using StateSpace = FixedSpace<static_size<M>()>;
  using Spill = unrolled::Spill<Real, M, complex>;

  template <class HeldSpill>
  using Newton = std::conditional_t<
      method == Method::tsit5, NoNewton,
      std::conditional_t<method == Method::imex4,
                         OfStiffPart<UnrolledNewton<Real, SmallStiffPart<M>, HeldSpill, false>, M>,
                         UnrolledNewton<Real, M, HeldSpill, complex>>>;
};

template <Method method, class Equations, class Newton>
using DriverOf = Driver<System<Equations, Newton>, StepperOf<method, System<Equations, Newton>>>;

}  // namespace taut
TAUT_SHARED_END
