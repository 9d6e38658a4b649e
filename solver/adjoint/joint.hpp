// A model and the integrands of a loss as one explicit model, whose Jacobian holds every derivative that an
// adjoint needs. Its state is y, then p, then y' if the model is implicit. Its rows are f - M y' or -F, then
// the integrands, and zero after those.
#pragma once

#include <taut/solver/model/evaluate.hpp>

#include <algorithm>

TAUT_SHARED_BEGIN
namespace taut::adjoint {

struct Shape {
  int states;
  int parameters;
  int integrals;
  bool implicit;
  bool residual;

  int joint_size() const { return states + std::max(parameters + (implicit ? states : 0), integrals); }
  /// Of the backward state: the adjoint, the gradient by p, and the integral.
  int backward_size() const { return states + parameters + 1; }
};

template <class Source>
struct Slice {
  using value_type = typename Source::value_type;
  Source source;
  int first;
  int count;
  TAUT_FN decltype(auto) operator[](std::ptrdiff_t i) const { return source[first + i]; }
  TAUT_FN int size() const { return count; }
};

template <class M>
concept HasVjp = member::Has<M, member::Vjp>;

template <class Owner, class Member>
inline constexpr int static_rows =
    std::is_same_v<Member, member::Integrand> ? static_integrals<Owner>() : static_size<Owner>();

/// A member of a few rows that is written whole can be run again for each.
template <class Owner, class Member>
concept GivesRows = member::ByRows<Owner, Member> ||
                    (static_scratch<Owner>() == 0 && static_rows<Owner, Member> >= 0 &&
                     static_rows<Owner, Member> <= (std::is_same_v<Member, member::Integrand> ? 16 : 4));

template <class Member, GivesRows<Member> Owner, class A>
TAUT_INLINE typename A::Value row_of(const Owner& owner, int i, const A& arguments) {
  if constexpr (member::ByRows<Owner, Member>) {
    return Member::row(owner, i, arguments);
  } else {
    typename A::Value all[static_rows<Owner, Member>];
    member::call_whole<Member>(owner, arguments, all, static_rows<Owner, Member>);
    return all[i];
  }
}

template <class M, class Loss>
struct Joint {
  static constexpr bool integrates = member::Has<Loss, member::Integrand>;
  static constexpr bool by_rows = GivesRows<M, MainMember<M>> &&
                                  (!HasMass<M> || GivesRows<M, member::Mass>) &&
                                  GivesRows<Loss, member::Integrand>;

  M model;
  Loss loss;
  Shape shape;
  int size;
  int scratch;

  Joint(const M& equations, const Loss& integrands, const Shape& counts)
      : model(equations),
        loss(integrands),
        shape(counts),
        size(counts.joint_size()),
        scratch(std::max(counts.states + scratch_of(equations), counts.integrals + scratch_of(integrands))) {}

  /// `fixed` is p once more, as constants, for a model whose `vjp` differentiates by it.
  template <class X, class P>
    requires by_rows
  TAUT_INLINE Scalar<X> row(int i, Scalar<X> t, X x, P fixed) const {
    using S = Scalar<X>;
    if (i < shape.states) {
      const S value = row_of<MainMember<M>>(model, i, of_model(t, x, fixed));
      if constexpr (FullyImplicit<M>) {
        return -value;
      } else if constexpr (HasMass<M>) {
        return value - row_of<member::Mass>(model, i, of_mass(t, x));
      } else {
        return value;
      }
    }
    if constexpr (integrates) {
      if (i < shape.states + shape.integrals)
        return row_of<member::Integrand>(loss, i - shape.states, of_loss(t, x));
    }
    return 0;
  }

  template <class X, class P, class Out>
    requires(!by_rows)
  TAUT_INLINE void rhs(Scalar<X> t, X x, P fixed, Out out, Out work) const {
    const int n = shape.states;
    member::call<MainMember<M>>(model, of_model(t, x, fixed), work.data(), n);
    for (int i = 0; i < n; ++i) out[i] = FullyImplicit<M> ? -work[i] : work[i];
    if constexpr (HasMass<M> && !FullyImplicit<M>) {
      member::call<member::Mass>(model, of_mass(t, x), work.data(), n);
      for (int i = 0; i < n; ++i) out[i] -= work[i];
    }
    if constexpr (integrates)
      member::call<member::Integrand>(loss, of_loss(t, x), work.data(), shape.integrals);
    for (int i = n; i < size; ++i) out[i] = i < n + shape.integrals ? work[i - n] : 0;
  }

  template <class X>
  using Arguments = member::Arguments<Scalar<X>, Slice<X>, Slice<X>>;

  template <class X>
  TAUT_INLINE Arguments<X> of_loss(const Scalar<X>& t, const X& x) const {
    const int n = shape.states;
    return {t, {x, 0, n}, {x, n, shape.parameters}, {x, n + shape.parameters, n}};
  }

  template <class X>
  TAUT_INLINE Arguments<X> of_mass(const Scalar<X>& t, const X& x) const {
    const Arguments<X> all = of_loss(t, x);
    return {t, all.yp, all.p};
  }

  template <class X, class P>
  TAUT_INLINE auto of_model(const Scalar<X>& t, const X& x, [[maybe_unused]] const P& fixed) const {
    const Arguments<X> all = of_loss(t, x);
    if constexpr (HasVjp<M>) {
      return member::Arguments<Scalar<X>, Slice<X>, P>{t, all.y, fixed, all.yp};
    } else {
      return all;
    }
  }
};

}  // namespace taut::adjoint
TAUT_SHARED_END
