// The equations of a model, its integrals and the tangents of both, with the operations of `Equations`. The
// tangents' equations are the model's own, run on dual numbers.
#pragma once

#include <taut/solver/model/equations.hpp>
#include <taut/solver/system.hpp>
#include <taut/solver/tangent/break_passes.hpp>

TAUT_SHARED_BEGIN
namespace taut {

/// `S` is the space of all blocks, and `I` that of one block's states. `Held` is a Tangent or a reference to
/// one.
template <Space S, Space I, class Held, class P>
class TangentEquations {
  using M = decltype(std::remove_cvref_t<Held>::model);
  using Base =
      Equations<double, I, std::conditional_t<std::is_reference_v<Held>, const M&, M>, ad::Prefix<P>>;
  template <int count>
  using SpaceFor = std::conditional_t<StaticSpace<S>, FixedSpace<count>, S>;

 public:
  using Real = double;
  using StateSpace = S;
  using EventSpace = SpaceFor<static_events<M>()>;
  using OutputSpace = SpaceFor<2 * static_outputs<M>()>;

  static constexpr bool may_be_implicit = Base::may_be_implicit;
  static constexpr bool may_have_events = Base::may_have_events;

  S space;
  Held model;
  P p;

  TAUT_INLINE TangentEquations(const S& where, const std::remove_cvref_t<Held>& tangent, const P& parameters)
      : space(where),
        model(tangent),
        p(parameters),
        base_(tangent::block_space<I>(where, blocks()), tangent.model, {parameters, tangent.parameters}),
        runner_(base_.space, tangent.model) {
    if constexpr (!StaticSpace<S>) {
      const M& own = tangent.model;
      const int count = std::max(has_handlers ? tangent.parameters + size_of(own) : 0, events_of(own));
      allocate_on<Dual>(space.resized(count + scratch_of(own)), buffer_);
      allocate_on<double>(space.resized(blocks().directions), slides_);
    }
  }

  TAUT_INLINE void use_parameters(const P& parameters) {
    p = parameters;
    base_.use_parameters({parameters, model.parameters});
  }

  TAUT_FN static bool implicit() { return Implicit<M>; }
  TAUT_FN static bool fully_implicit() { return FullyImplicit<M>; }
  TAUT_FN static bool has_on_event() { return HasOnEvent<M>; }
  TAUT_FN static bool has_indices() { return false; }
  TAUT_INLINE bool has_tangents() const { return blocks().directions > 0; }
  TAUT_INLINE EventSpace event_space() const { return sized<EventSpace>(space, events_of(model.model)); }
  TAUT_INLINE OutputSpace output_space() const {
    return sized<OutputSpace>(space, (1 + blocks().directions) * outputs_of(model.model));
  }

  TAUT_FLATTEN void defect(double t, const double* y, const double* z, double gamma, double* out) {
    const Blocks b = blocks();
    if constexpr (may_have_events) space.for_each(pass::Scale<double>{-1, z, out});
    base_.defect(t, y, z, gamma, out);
    for (int k = 1; k <= b.directions; ++k) {
      double* own = out + b.at(k);
      if constexpr (FullyImplicit<M>) {
        const auto slope =
            ad::zip(ad::Scaled{z, 1 / gamma, b.states}, ad::Scaled{z + b.at(k), 1 / gamma, b.states});
        runner_.template slopes<member::Residual>(model.model,
                                                  tangent::along(b, k, time(t, y, k), moving(y, k), p, slope),
                                                  pass::StoreScaled<double>{-gamma, own});
      } else {
        if constexpr (HasMass<M>) slopes<member::Mass>(k, t, z, pass::Store<double>{own});
        slopes<member::Rhs>(k, HasMass<M> ? time(t, y, k) : Dual(t), y,
                            pass::StoreDefect<double>{gamma, HasMass<M> ? own : z + b.at(k), own});
      }
    }
    integrate(t, y, [&](int first) { return pass::StoreDefect<double>{gamma, z + first, out + first}; });
  }

  TAUT_FLATTEN void rhs([[maybe_unused]] double t, [[maybe_unused]] const double* y,
                        [[maybe_unused]] double* out) {
    if constexpr (!FullyImplicit<M>) {
      const Blocks b = blocks();
      if constexpr (may_have_events) space.for_each(pass::Fill<double>{0, out});
      base_.rhs(t, y, out);
      for (int k = 1; k <= b.directions; ++k)
        slopes<member::Rhs>(k, t, y, pass::Store<double>{out + b.at(k)});
      integrate(t, y, [&](int first) { return pass::Store<double>{out + first}; });
    }
  }

  TAUT_INLINE void mass([[maybe_unused]] double t, [[maybe_unused]] const double* y,
                        [[maybe_unused]] const double* yp, const double* v, double* out) {
    space.for_each(pass::Copy<double>{v, out});
    if constexpr (Implicit<M>) {
      const Blocks b = blocks();
      base_.mass(t, y, yp, v, out);
      for (int k = 1; k <= b.directions; ++k) {
        if constexpr (FullyImplicit<M>) {
          const auto slope = ad::zip(ad::Moving<double>{yp, v, b.states},
                                     ad::Moving<double>{yp + b.at(k), v + b.at(k), b.states});
          runner_.template slopes<member::Residual>(model.model,
                                                    tangent::along(b, k, t, still(y, k), p, slope),
                                                    pass::StoreSlope<double>{1, out + b.at(k)});
        } else {
          slopes<member::Mass>(k, t, v, pass::Store<double>{out + b.at(k)});
        }
      }
    }
  }

  TAUT_FLATTEN void time_derivative(double t, double nearby, const double* y, const double* yp, double* out) {
    const Blocks b = blocks();
    const Dual now(t, 1);
    space.for_each(pass::Fill<double>{0, out});
    base_.time_derivative(t, nearby, y, yp, out);
    if constexpr (!Autonomous<M>) {
      for (int k = 1; k <= b.directions; ++k) {
        runner_.template slopes<MainMember<M>>(
            model.model, tangent::along(b, k, now, still(y, k), p, still(FullyImplicit<M> ? yp : y, k)),
            pass::StoreSlope<double>{FullyImplicit<M> ? -1.0 : 1.0, out + b.at(k)});
      }
    }
    if constexpr (member::Has<M, member::Integrand>) {
      runner_.template run<member::Integrand>(model.model, tangent::values(b, now, still(y, 0).values, p),
                                              pass::StoreSlope<double>{1, out + b.states});
      for (int k = 1; k <= b.directions; ++k) {
        runner_.template slopes<member::Integrand>(model.model, tangent::along(b, k, now, still(y, k), p),
                                                   pass::StoreSlope<double>{1, out + b.at(k) + b.states});
      }
    }
  }

  TAUT_INLINE void events(double t, double dt, const double* y, const double* v, double delta, double* g,
                          double* slope) {
    base_.events(t, dt, y, v, delta, g, slope);
  }
  TAUT_INLINE void directions(std::int8_t* out) const { base_.directions(out); }

  // No method that needs these takes tangents.
  TAUT_FN static void weigh_by_index(double /*h*/, double* /*weight*/) {}
  TAUT_FN static void stiff_defect(double /*t*/, const double* /*y*/, const double* /*z*/, double /*gamma*/,
                                   double* /*out*/) {}

  TAUT_INLINE void outputs([[maybe_unused]] double t, [[maybe_unused]] const double* y,
                           [[maybe_unused]] double* out) {
    if constexpr (Base::may_have_outputs) {
      base_.outputs(t, y, out);
      for (int k = 1; k <= blocks().directions; ++k) {
        out += outputs_of(model.model);
        slopes<member::Output>(k, time(t, y, k), y, pass::Store<double>{out});
      }
    }
  }

  TAUT_INLINE void initial([[maybe_unused]] double* y) {
    if constexpr (member::Whole<M, member::Initial>) {
      handle<tangent::Handler::initial>(0, 0, y);
    } else if constexpr (member::Has<M, member::Initial>) {
      base_.initial(y);
      for (int k = 1; k <= blocks().directions; ++k)
        slopes<member::Initial>(k, 0.0, y, pass::Store<double>{y + blocks().at(k)});
    }
  }

  TAUT_INLINE Action on_event([[maybe_unused]] int k, [[maybe_unused]] double t, [[maybe_unused]] double* y) {
    if constexpr (HasOnEvent<M>) return handle<tangent::Handler::on_event>(k, t, y);
    return Action::stop;
  }

  TAUT_INLINE void on_jump([[maybe_unused]] int k, [[maybe_unused]] double t, [[maybe_unused]] double* y) {
    if constexpr (HasOnJump<M>) handle<tangent::Handler::on_jump>(k, t, y);
  }

  /// Turns the tangents into those of the state at the time of event k, which moves.
  TAUT_INLINE void align_with_event([[maybe_unused]] int k, [[maybe_unused]] double t,
                                    [[maybe_unused]] double* y, [[maybe_unused]] const double* yp,
                                    [[maybe_unused]] double reach) {
    if constexpr (may_have_events) {
      Dual local[StaticSpace<S> ? static_events<M>() + static_scratch<M>() : 1];
      space.once(tangent::FollowEvent<Passed, P>{model.model, blocks(), k, t, reach, y, yp, p,
                                                 StaticSpace<S> ? local : buffer_.data(), slides_.data()});
      space.for_each(tangent::Slide{blocks(), slides_.data(), yp, y});
      aligned_ = true;
    }
  }

  /// Turns them back into those at a fixed time.
  TAUT_INLINE void align_with_time(double* y, const double* yp) {
    sized<SpaceFor<1>>(space, blocks().directions).for_each(tangent::FollowTime{blocks(), y, slides_.data()});
    space.for_each(tangent::Slide{blocks(), slides_.data(), yp, y});
    aligned_ = false;
  }

 private:
  using Dual = ad::Dual<double>;
  using Passed = pass::Held<S, M>;
  static constexpr bool has_handlers = HasOnEvent<M> || HasOnJump<M> || member::Whole<M, member::Initial>;

  TAUT_INLINE Blocks blocks() const { return model.blocks(); }

  TAUT_INLINE Dual time(double t, [[maybe_unused]] const double* y, [[maybe_unused]] int k) const {
    if constexpr (may_have_events) {
      const pass::Element<double> slope{y + blocks().time_at(k)};
      return {t, aligned_ ? sized<SpaceFor<1>>(space, 1).reduce(0.0, Sum{}, slope) : 0.0};
    }
    return t;
  }

  TAUT_INLINE ad::Moving<double> moving(const double* y, int k) const {
    return {y, y + blocks().at(k), blocks().states};
  }

  /// The same for a second derivative, in which y and its tangent stand still.
  TAUT_INLINE auto still(const double* y, int k) const {
    const int n = blocks().states;
    return ad::zip(ad::constants<Dual>(View<const double>(y, n)), View<const double>(y + blocks().at(k), n));
  }

  template <class Member, class Sink>
  TAUT_INLINE void slopes(int k, const Dual& t, const double* y, const Sink& sink) {
    runner_.template slopes<Member>(model.model, tangent::along(blocks(), k, t, moving(y, k), p), sink);
  }

  /// Gives each block's integrands to `sink_at` the place of its integrals.
  template <class SinkAt>
  TAUT_INLINE void integrate([[maybe_unused]] double t, [[maybe_unused]] const double* y,
                             [[maybe_unused]] const SinkAt& sink_at) {
    if constexpr (member::Has<M, member::Integrand>) {
      const Blocks b = blocks();
      runner_.template run<member::Integrand>(
          model.model, tangent::values(b, t, View<const double>(y, b.states), p), sink_at(b.states));
      for (int k = 1; k <= b.directions; ++k) slopes<member::Integrand>(k, t, y, sink_at(b.at(k) + b.states));
    }
  }

  template <tangent::Handler handler>
  TAUT_INLINE Action handle(int k, double t, double* y) {
    Dual local[StaticSpace<S> ? max_handled_parameters + static_size<M>() + static_scratch<M>() : 1];
    const tangent::Handle<handler, Passed, P> run{
        model.model, blocks(), k, t, y, p, StaticSpace<S> ? local : buffer_.data()};
    return sized<SpaceFor<1>>(space, 1).reduce(0, Sum{}, run) == 0 ? Action::resume : Action::stop;
  }

  Base base_;
  tangent::Runner<I, M> runner_;
  ArrayOf<SpaceFor<0>, Dual> buffer_;
  ArrayOf<SpaceFor<1>, double> slides_;
  bool aligned_ = false;
};

}  // namespace taut
TAUT_SHARED_END
