// One direction of one member of an ensemble, in a thread or a block. The kernels find these overloads in
// place of those for a plain model.
#pragma once

#include <taut/solver/ensemble/member.hpp>
#include <taut/solver/tangent/tangent_equations.hpp>
#include <taut/solver/tangent/tangent_newton.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// A model whose blocks fit on the stack.
template <class M>
concept SmallWithIntegrals = Small<M> && static_integrals<M>() >= 0 && static_integrals<M>() <= 128;

template <Method method, Space S, Space I, class M, class P, class Inner>
TAUT_INLINE auto tangent_driver(const S& space, const Tangent<M, 1>& tangent, const P& p, Inner&& inner,
                                const Tolerances<double>& tolerances, const Schedule& schedule) {
  using Typed = TangentEquations<S, I, const Tangent<M, 1>&, P>;
  using Newton = TangentNewton<S, I, const Tangent<M, 1>&, P, Inner>;
  return DriverOf<method, Typed, Newton>(
      Typed(space, tangent, p), Newton(space, tangent, std::forward<Inner>(inner)), tolerances, schedule);
}

template <Method method, SmallWithIntegrals M, class P>
TAUT_INLINE void solve_in_thread(const Batch<double>& batch, std::ptrdiff_t m, const Tangent<M, 1>& tangent,
                                 const P& p) {
  constexpr int n = static_size<M>();
  using All = FixedSpace<Blocks{n, static_integrals<M>(), member::Has<M, member::Event>, 0, 1}.size()>;
  using Spill = unrolled::Spill<double, M, false>;
  Spill spill;
  const MemberSchedule member = schedule_of(batch, m);
  auto driver = tangent_driver<method, All, FixedSpace<n>>(
      All(), tangent, p, UnrolledNewton<double, M, Spill&, false>(spill), batch.tolerances, member.schedule);
  detail::run_member(driver, batch, m, member);
}

template <Method method, Space S, class M>
TAUT_INLINE auto team_driver(const S& space, const Tangent<M, 1>& tangent, const Strided<double>& p,
                             const Tolerances<double>& tolerances, const Schedule& schedule) {
  using Inner = TeamNewton<double, S, M, MainMember<M>>;
  return tangent_driver<method, S, S>(space, tangent, p,
                                      Inner(space.resized(size_of(tangent.model)), tangent.model, true),
                                      tolerances, schedule);
}

}  // namespace taut
TAUT_SHARED_END
