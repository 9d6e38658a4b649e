// A model as the integrators see it: operations on arrays that live on a space.
//
// Every form of problem reduces to its defect, gamma f - M z or -gamma F(t, y, z / gamma), where z stands for
// gamma y'. So one Newton iteration serves ODEs, mass matrices and fully implicit systems.
#pragma once

#include <taut/linalg/fixed_space.hpp>
#include <taut/solver/model/evaluate.hpp>
#include <taut/solver/model/model_passes.hpp>

#include <algorithm>
#include <cstdint>

TAUT_SHARED_BEGIN
namespace taut {

/// `HeldModel` is a model or a reference to one. `P` is a view of the parameters, on the space.
template <class R, Space S, class HeldModel, class P>
class Equations {
 public:
  using Real = R;
  using StateSpace = S;
  using M = std::remove_cvref_t<HeldModel>;

  template <int count>
  using SpaceFor = std::conditional_t<StaticSpace<S>, FixedSpace<count>, S>;
  using EventSpace = SpaceFor<static_events<M>()>;
  using OutputSpace = SpaceFor<static_outputs<M>()>;

  static constexpr bool may_be_implicit = Implicit<M>;
  static constexpr bool may_have_events = member::Has<M, member::Event>;
  static constexpr bool may_have_outputs = member::Has<M, member::Output>;

  S space;
  HeldModel model;
  P p;

  TAUT_INLINE Equations(const S& where, const M& equations, const P& parameters)
      : space(where), model(equations), p(parameters) {
    if constexpr (!StaticSpace<S>) {
      allocate_on<Work>(space.resized(work_size(model)), work_);
      if constexpr (needs_spare)
        allocate_on<Real>(launches ? space.resized(2 * space.size()) : space, spare_);
    }
  }

  TAUT_INLINE void use_parameters(const P& parameters) { p = parameters; }

  TAUT_FN static bool implicit() { return Implicit<M>; }
  TAUT_FN static bool fully_implicit() { return FullyImplicit<M>; }
  TAUT_FN static bool has_on_event() { return HasOnEvent<M>; }
  TAUT_FN static bool has_indices() { return HasIndices<M>; }
  TAUT_INLINE EventSpace event_space() const { return sized<EventSpace>(space, events_of(model)); }
  TAUT_INLINE OutputSpace output_space() const { return sized<OutputSpace>(space, outputs_of(model)); }

  /// out = gamma f(t, y) - M z. `out` may not be `z`.
  TAUT_INLINE void defect(Real t, const Real* y, const Real* z, Real gamma, Real* out) {
    if constexpr (FullyImplicit<M>) {
      space.for_each(pass::Scale<Real>{1 / gamma, z, spare_.data()});
      run<member::Residual>(space, plain(t, y, spare_.data()), pass::StoreScaled<Real>{-gamma, out});
    } else {
      if constexpr (HasMass<M>) mass(t, y, nullptr, z, out);
      run_rhs(t, y, pass::StoreDefect<Real>{gamma, HasMass<M> ? out : z, out});
    }
  }

  /// out = f(t, y), for a model that is not fully implicit.
  TAUT_INLINE void rhs([[maybe_unused]] Real t, [[maybe_unused]] const Real* y, [[maybe_unused]] Real* out) {
    if constexpr (!FullyImplicit<M>) run_rhs(t, y, pass::Store<Real>{out});
  }

  /// out = gamma (the stiff part of f) - z, for a model that names one.
  TAUT_INLINE void stiff_defect([[maybe_unused]] Real t, [[maybe_unused]] const Real* y,
                                [[maybe_unused]] const Real* z, [[maybe_unused]] Real gamma,
                                [[maybe_unused]] Real* out) {
    if constexpr (member::Has<M, member::Stiff>) {
      run<member::Stiff>(space, plain(t, y), pass::StoreDefect<Real>{gamma, z, out});
    }
  }

  /// out = M v, where M is dF/dy' at (t, y, yp) for a fully implicit model.
  TAUT_INLINE void mass([[maybe_unused]] Real t, [[maybe_unused]] const Real* y,
                        [[maybe_unused]] const Real* yp, const Real* v, Real* out) {
    if constexpr (member::Generic<M, member::Residual>) {
      const auto moving = ad::Moving<Real>{yp, v, space.size()};
      run<member::Residual>(space, arguments(Dual(t), fixed<Dual>(y), moving),
                            pass::StoreSlope<Real>{1, out});
    } else if constexpr (FullyImplicit<M>) {
      // F is nearly always linear in y', so a long difference is the more accurate.
      run<member::Residual>(space, plain(t, y, yp), pass::Store<Real>{out});
      const Real scale = std::max({largest(yp), largest(out), Real(1)});
      const Real delta = Real(1e-4) * scale / std::max(largest(v), Real(1e-100));
      space.for_each(pass::Combine<Real>{1, yp, delta, v, spare_.data()});
      run<member::Residual>(space, plain(t, y, spare_.data()),
                            pass::StoreDifference<Real>{1 / delta, out, out});
    } else if constexpr (HasMass<M>) {
      run<member::Mass>(space, plain(t, v), pass::Store<Real>{out});
    } else {
      space.for_each(pass::Copy<Real>{v, out});
    }
  }

  /// out = df/dt, or -dF/dt. A model without dual numbers is differenced between `t` and `nearby`.
  TAUT_INLINE void time_derivative([[maybe_unused]] Real t, [[maybe_unused]] Real nearby,
                                   [[maybe_unused]] const Real* y, [[maybe_unused]] const Real* yp,
                                   Real* out) {
    using Member = MainMember<M>;
    [[maybe_unused]] constexpr Real sign = FullyImplicit<M> ? -1 : 1;
    if constexpr (Autonomous<M>) {
      space.for_each(pass::Fill<Real>{0, out});
    } else if constexpr (Differentiable<M>) {
      run<Member>(space, arguments(Dual(t, 1), fixed<Dual>(y), fixed<Dual>(yp)),
                  pass::StoreSlope<Real>{sign, out});
    } else {
      const pass::StoreDifference<Real> difference{nearby == t ? 0 : sign / (nearby - t), out, out};
      if constexpr (FullyImplicit<M>) {
        run<Member>(space, plain(t, y, yp), pass::Store<Real>{out});
        run<Member>(space, plain(nearby, y, yp), difference);
      } else {
        rhs(t, y, out);
        run_rhs(nearby, y, difference);
      }
    }
  }

  /// The event functions, and their slopes as (t, y) moves along (dt, v). A model without dual numbers is
  /// differenced over `delta` times that direction.
  TAUT_INLINE void events([[maybe_unused]] Real t, [[maybe_unused]] Real dt, [[maybe_unused]] const Real* y,
                          [[maybe_unused]] const Real* v, [[maybe_unused]] Real delta,
                          [[maybe_unused]] Real* g, [[maybe_unused]] Real* slope) {
    if constexpr (member::Generic<M, member::Event>) {
      const auto moving = ad::Moving<Real>{y, v, space.size()};
      run<member::Event>(event_space(), arguments(Dual(t, dt), moving, moving),
                         pass::StoreBoth<Real>{g, slope});
    } else if constexpr (may_have_events) {
      run<member::Event>(event_space(), plain(t, y), pass::Store<Real>{g});
      space.for_each(pass::Combine<Real>{1, y, delta, v, spare_.data()});
      run<member::Event>(event_space(), plain(t + delta * dt, spare_.data()),
                         pass::StoreDifference<Real>{1 / delta, g, slope});
    }
  }

  TAUT_INLINE void directions(std::int8_t* out) const {
    event_space().for_each(pass::Directions<Passed>{model, out});
  }

  /// Multiplies the weights of variables of index k by h^(k - 1).
  TAUT_INLINE void weigh_by_index([[maybe_unused]] Real h, [[maybe_unused]] Real* weight) const {
    if constexpr (HasIndices<M>) space.for_each(pass::WeighByIndex<Real, Passed>{model, h, weight});
  }

  TAUT_INLINE void outputs([[maybe_unused]] Real t, [[maybe_unused]] const Real* y,
                           [[maybe_unused]] Real* out) {
    if constexpr (may_have_outputs) run<member::Output>(output_space(), plain(t, y), pass::Store<Real>{out});
  }

  /// Applies the model's `initial` to y, which keeps its value wherever that assigns none.
  TAUT_INLINE void initial([[maybe_unused]] Real* y) {
    if constexpr (member::Whole<M, member::Initial, Real>) {
      const member::Arguments<Real, View<const Real>, P> given{0, {}, p};
      space.once(pass::WholeCall<member::Initial, Passed, decltype(given)>{model, given, y, space.size()});
    } else if constexpr (member::Has<M, member::Initial>) {
      run<member::Initial>(space, plain(0, y), pass::Store<Real>{y});
    }
  }

  TAUT_INLINE Action on_event([[maybe_unused]] int k, [[maybe_unused]] Real t, [[maybe_unused]] Real* y) {
    if constexpr (HasOnEvent<M>) {
      const pass::OnEvent<Real, Passed, P> handler{model, k, t, handed(y), p};
      return sized<SpaceFor<1>>(space, 1).reduce(0, Sum{}, handler) == 0 ? Action::resume : Action::stop;
    } else {
      return Action::stop;
    }
  }

  TAUT_INLINE void on_jump([[maybe_unused]] int k, [[maybe_unused]] Real t, [[maybe_unused]] Real* y) {
    if constexpr (HasOnJump<M>) space.once(pass::OnJump<Real, Passed, P>{model, k, t, handed(y), p});
  }

 private:
  using Dual = ad::Dual<Real>;
  using Plain = ad::Plain<Real>;
  using Passed = pass::Held<S, M>;

  static constexpr bool launches = LaunchesKernels<M> && requires(const S& s) { s.stream(); };
  static constexpr bool needs_spare =
      FullyImplicit<M> || launches || (may_have_events && !member::Generic<M, member::Event>);

  template <class Member>
  static constexpr bool runs_whole = member::Whole<M, Member> && !member::ByRows<M, Member>;

  using Work =
      std::conditional_t<Autonomous<M> && !FullyImplicit<M> && !runs_whole<member::Event>, Real, Dual>;

  /// The length of the array that whole forms write to.
  TAUT_FN static int work_size(const M& m) {
    const bool state = runs_whole<member::Rhs> || runs_whole<member::Stiff> || runs_whole<member::Mass> ||
                       runs_whole<member::Residual>;
    return scratch_of(m) + std::max({state ? size_of(m) : 0, runs_whole<member::Event> ? events_of(m) : 0,
                                     runs_whole<member::Output> ? outputs_of(m) : 0});
  }

  /// The state as a handler sees it.
  TAUT_INLINE View<Real> handed(Real* y) const {
    if constexpr (Distributed<S>) {
      space.exchange({y});
      return {y, space.size() + space.ghosts()};
    } else {
      return {y, space.size()};
    }
  }

  template <class Value>
  TAUT_INLINE auto fixed(const Real* y) const {
    return ad::constants<Value>(View<const Real>(y, space.size()));
  }

  template <class Value, class Y, class Yp>
  TAUT_INLINE auto arguments(const Value& t, const Y& y, const Yp& yp) const {
    const auto parameters = ad::constants<Value>(p);
    return member::Arguments<Value, Y, std::remove_const_t<decltype(parameters)>, Yp>{t, y, parameters, yp};
  }

  TAUT_INLINE auto plain(Real t, const Real* y, const Real* yp = nullptr) const {
    return arguments(Plain(t), fixed<Plain>(y), fixed<Plain>(yp));
  }

  TAUT_INLINE Real largest(const Real* x) const {
    return space.reduce(Real(0), Larger{}, pass::Magnitude<Real>{x});
  }

  template <class Member, class Over, class A, class Sink>
  TAUT_INLINE void run(const Over& over, const A& given, const Sink& sink) {
    using Value = typename A::Value;
    if constexpr (StaticSpace<Over>) {
      Value work[Over::extent + static_scratch<M>() + 1];
      over.for_each(evaluation<Member>(over, model, given, work, sink));
    } else {
      over.for_each(evaluation<Member>(over, model, given, reinterpret_cast<Value*>(work_.data()), sink));
    }
  }

  template <class Sink>
  TAUT_INLINE void run_rhs(Real t, const Real* y, const Sink& sink) {
    if constexpr (launches) {
      Real* f = spare_.data() + space.size();
      model.launch_rhs(t, y, p.data(), f, space.stream());
      space.for_each(pass::Drain<Real, Sink>{f, sink});
    } else {
      run<member::Rhs>(space, plain(t, y), sink);
    }
  }

  ArrayOf<SpaceFor<0>, Work> work_;
  ArrayOf<SpaceFor<needs_spare ? static_size<M>() : 0>, Real> spare_;
};

}  // namespace taut
TAUT_SHARED_END
