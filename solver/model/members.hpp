// The array-valued members of a model, and how to tell which a model has.
//
// Each comes in up to three forms: whole (`rhs`), by rows (`row`), or as a host function that launches the
// user's own kernels (`launch_rhs`). The whole form may also take `scratch`, and after it `lanes`.
#pragma once

#include <taut/linalg/view.hpp>
#include <taut/solver/model/dual.hpp>
#include <taut/solver/model/lanes.hpp>

#include <type_traits>

TAUT_SHARED_BEGIN
namespace taut {

/// What `on_event` returns.
enum class Action { resume, stop };
inline constexpr Action resume = Action::resume;
inline constexpr Action stop = Action::stop;

namespace member {

/// What a member is called with. `y` is the vector that `mass` multiplies, and `yp` the one that `vjp` does.
template <class S, class Y, class P, class Yp = Y>
struct Arguments {
  using Value = S;
  S t;
  Y y;
  P p;
  Yp yp{};
};

#define TAUT_MEMBER(Name, whole_form, row_form, ...)                                                         \
  struct Name {                                                                                              \
    template <class M, class A, class... Out>                                                                \
    TAUT_FN static auto whole(const M& model, const A& a, Out... out)                                        \
        -> decltype(model.whole_form(__VA_ARGS__, out...)) {                                                 \
      return model.whole_form(__VA_ARGS__, out...);                                                          \
    }                                                                                                        \
    template <class M, class A>                                                                              \
    TAUT_FN static auto row(const M& model, int i, const A& a) -> decltype(model.row_form(i, __VA_ARGS__)) { \
      return model.row_form(i, __VA_ARGS__);                                                                 \
    }                                                                                                        \
  };

TAUT_MEMBER(Rhs, rhs, row, a.t, a.y, a.p)
TAUT_MEMBER(Stiff, stiff, stiff_row, a.t, a.y, a.p)
TAUT_MEMBER(Mass, mass, mass_row, a.t, a.y, a.p)
TAUT_MEMBER(Residual, residual, residual_row, a.t, a.y, a.yp, a.p)
TAUT_MEMBER(Event, event, event_row, a.t, a.y, a.p)
TAUT_MEMBER(Output, output, output_row, a.t, a.y, a.p)
TAUT_MEMBER(Initial, initial, initial_row, a.p)
TAUT_MEMBER(Integrand, integrand, integrand_row, a.t, a.y, a.p)
TAUT_MEMBER(Vjp, vjp, vjp_row, a.t, a.y, a.p, a.yp)
#undef TAUT_MEMBER

template <class S>
using Sample = Arguments<S, View<const S>, View<const S>>;

template <class M, class Member, class S = double>
concept ByRows = requires(const M& model, Sample<S> a) { Member::row(model, 0, a); };

template <class M, class Member, class S = double>
concept WithScratch =
    requires(const M& model, Sample<S> a, View<S> out) { Member::whole(model, a, out, out); };

template <class M, class Member, class S = double>
concept WithLanes =
    requires(const M& model, Sample<S> a, View<S> out) { Member::whole(model, a, out, out, OneLane{}); };

template <class M, class Member, class S = double>
concept Whole = WithLanes<M, Member, S> || WithScratch<M, Member, S> ||
                requires(const M& model, Sample<S> a, View<S> out) { Member::whole(model, a, out); };

template <class M, class Member, class S = double>
concept Has = ByRows<M, Member, S> || Whole<M, Member, S>;

/// Whether the member takes dual numbers. One that takes only `double` gets finite differences.
template <class M, class Member>
concept Generic = Has<M, Member, ad::Dual<double>>;

}  // namespace member

/// A model that computes f with its own kernels, in
/// `void launch_rhs(double t, const double* y, const double* p, double* dy, cudaStream_t stream) const`.
template <class M>
concept LaunchesKernels =
    requires(const M& model, const double* in, double* out) { model.launch_rhs(0.0, in, in, out, nullptr); };

/// F(t, y, y') = 0
template <class M>
concept FullyImplicit = member::Has<M, member::Residual>;

template <class M>
concept HasMass = member::Has<M, member::Mass>;

/// Whether something other than the identity multiplies y'.
template <class M>
concept Implicit = FullyImplicit<M> || HasMass<M>;

/// The member that holds the equations.
template <class M>
using MainMember = std::conditional_t<FullyImplicit<M>, member::Residual, member::Rhs>;
/// The one that holds M.
template <class M>
using MassMember = std::conditional_t<FullyImplicit<M>, member::Residual, member::Mass>;

template <class M>
concept Differentiable = member::Generic<M, MainMember<M>>;

/// A model with `static constexpr bool autonomous = true` does not read t, which spares a call for df/dt.
template <class M>
concept Autonomous = requires { requires M::autonomous; };

/// `jacobian(t, y, p, J, scratch, lanes)`, whose scratch has `jacobian_scratch` numbers.
template <class M, class Matrix, class Real = double>
concept JacobianWithLanes = requires(const M& model, View<const Real> v, Matrix matrix, View<Real> scratch) {
  model.jacobian(Real(), v, v, matrix, scratch, OneLane{});
};

template <class M>
concept Model = requires(const M& model) { static_cast<int>(model.size); } &&
                (member::Has<M, member::Rhs> || FullyImplicit<M> || LaunchesKernels<M>);

// A count is a data member, static or not, and is zero where a model leaves it out.
#define TAUT_COUNT(name, function, is_static)                                                             \
  template <class M>                                                                                      \
  TAUT_FN int function([[maybe_unused]] const M& model) {                                                 \
    if constexpr (requires { static_cast<int>(model.name); }) {                                           \
      return static_cast<int>(model.name);                                                                \
    } else {                                                                                              \
      return 0;                                                                                           \
    }                                                                                                     \
  }                                                                                                       \
  template <class M>                                                                                      \
  constexpr int is_static() {                                                                             \
    if constexpr (requires { requires std::is_member_pointer_v<decltype(&M::name)>; }) {                  \
      return -1;                                                                                          \
    } else if constexpr (requires { typename std::integral_constant<int, static_cast<int>(M::name)>; }) { \
      return static_cast<int>(M::name);                                                                   \
    } else {                                                                                              \
      return requires(const M& model) { static_cast<int>(model.name); } ? -1 : 0;                         \
    }                                                                                                     \
  }

// The second function of each pair gives -1 for a count that is known only at run time.
TAUT_COUNT(size, size_of, static_size)
TAUT_COUNT(events, events_of, static_events)
TAUT_COUNT(outputs, outputs_of, static_outputs)
TAUT_COUNT(integrals, integrals_of, static_integrals)
TAUT_COUNT(scratch, scratch_of, static_scratch)
TAUT_COUNT(jacobian_scratch, jacobian_scratch_of, static_jacobian_scratch)
#undef TAUT_COUNT

}  // namespace taut
TAUT_SHARED_END
