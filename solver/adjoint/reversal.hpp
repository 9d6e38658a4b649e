// All that an adjoint asks of a model and a loss. Only this is compiled for each.
#pragma once

#include <taut/solver/adjoint/joint.hpp>
#include <taut/solver/adjoint/marked.hpp>
#include <taut/solver/run/home.hpp>
#include <taut/solver/run/make_engine.hpp>

#include <memory>
#include <vector>

namespace taut::adjoint {

/// The arguments of what runs on the host, under a tape.
struct Taped {
  double t;
  std::vector<ad::Tracer> y;
  std::vector<ad::Tracer> p;
};

template <Space S>
class Reversal {
 public:
  virtual ~Reversal() = default;

  virtual std::unique_ptr<detail::Engine> engine(const detail::Request& request) const = 0;
  virtual std::unique_ptr<newton::ModelPasses<S>> joint() const = 0;

  /// Whether an entry of the joint Jacobian may depend on more than the parameters. The site is on the host.
  virtual bool entry_moves(const newton::Site& at, int i, int j) const = 0;

  /// The sum of the integrands.
  virtual double integrand(const newton::Site& at) = 0;
  /// Adds `factor` times the model's own product of v with df/dp, if it has one.
  virtual void add_vjp(const newton::Site& at, const double* v, double factor, double* out) = 0;

  virtual ad::Tracer observation(int k, const Taped& at) const = 0;
  virtual void initial(Taped& at) const = 0;
  virtual void on_jump(int k, Taped& at) const = 0;
  /// Replaces y by M y, or by nothing if the model has no `mass`.
  virtual void mass(Taped& at) const = 0;
};

template <class Loss, class S = double>
concept HasObservation = requires(const Loss& loss, View<const S> y) { loss.observation(0, S(), y, y); };

template <class Loss, class S = double>
concept IsObservation = requires(const Loss& loss, View<const S> y) { loss(0, S(), y, y); };

template <class Loss, class S = double>
concept Observes = HasObservation<Loss, S> || IsObservation<Loss, S>;

template <class Loss, class Y>
Scalar<Y> observe([[maybe_unused]] const Loss& loss, [[maybe_unused]] int k, [[maybe_unused]] Scalar<Y> t,
                  [[maybe_unused]] Y y, [[maybe_unused]] Y p) {
  if constexpr (HasObservation<Loss>) {
    return loss.observation(k, t, y, p);
  } else if constexpr (IsObservation<Loss>) {
    return loss(k, t, y, p);
  } else {
    return 0;
  }
}

struct NoIntegrands {};

struct Term {
  TAUT_FN double operator()(int /*i*/, double value) const { return value; }
};

struct AddScaled {
  double factor;
  double* out;
  TAUT_FN void operator()(int i, double value) const { out[i] += factor * value; }
};

template <class M, class Loss, MethodChoice Choice, Device D>
class ReversalOf final : public Reversal<detail::HomeSpace<D>> {
  using S = detail::HomeSpace<D>;
  using Tracer = ad::Tracer;
  static constexpr bool integrates = member::Has<Loss, member::Integrand>;
  /// A loss that only observes stays on the host.
  using Integrands = std::conditional_t<integrates, Loss, NoIntegrands>;

 public:
  ReversalOf(const M& model, const Loss& loss, const Shape& shape, Choice method, D device)
      : model_(model),
        loss_(loss),
        method_(method),
        device_(device),
        joint_(detail::Home<D>::place(model), detail::Home<D>::place(integrands(loss)), shape),
        work_(space(std::max(shape.parameters + scratch_of(model), joint_.scratch))
                  .template allocate<double>()) {}

  std::unique_ptr<detail::Engine> engine(const detail::Request& request) const override {
    return detail::make_engine(model_, request, method_, device_);
  }

  std::unique_ptr<newton::ModelPasses<S>> joint() const override {
    return std::make_unique<newton::PassesOf<S, Joint<M, Integrands>>>(space(joint_.size), joint_);
  }

  bool entry_moves([[maybe_unused]] const newton::Site& at, [[maybe_unused]] int i,
                   [[maybe_unused]] int j) const override {
    if constexpr (OnHost<S> && Joint<M, Integrands>::by_rows) {
      using Scalar = ad::Dual<ad::Marked>;
      const ad::MarkedPoint x{at.y, j, joint_.shape.states, joint_.shape.parameters, joint_.size};
      ad::Tape::forget_looks();
      const Scalar row = joint_.row(i, Scalar(ad::Marked(at.t, true)), x, ad::constants<Scalar>(at.p));
      return row.slope.moves || ad::Tape::may_have_branched();
    }
    return true;
  }

  double integrand([[maybe_unused]] const newton::Site& at) override {
    if constexpr (integrates) {
      const S over = space(joint_.shape.integrals);
      return over.reduce(
          0.0, Sum{},
          evaluation<member::Integrand>(over, joint_.loss, plain(at, at.y), work_.data(), Term{}));
    }
    return 0;
  }

  void add_vjp([[maybe_unused]] const newton::Site& at, [[maybe_unused]] const double* v,
               [[maybe_unused]] double factor, [[maybe_unused]] double* out) override {
    if constexpr (HasVjp<M>) {
      const S over = space(at.p.size());
      over.for_each(
          evaluation<member::Vjp>(over, joint_.model, plain(at, v), work_.data(), AddScaled{factor, out}));
    }
  }

  Tracer observation(int k, const Taped& at) const override {
    return observe(loss_, k, at.t, view<const Tracer>(at.y), view<const Tracer>(at.p));
  }

  void initial([[maybe_unused]] Taped& at) const override {
    if constexpr (member::Has<M, member::Initial>) replace<member::Initial>(at);
  }

  void on_jump([[maybe_unused]] int k, [[maybe_unused]] Taped& at) const override {
    if constexpr (HasOnJump<M>) model_.on_jump(k, Tracer(at.t), view<Tracer>(at.y), view<Tracer>(at.p));
  }

  void mass(Taped& at) const override {
    if constexpr (HasMass<M> && !FullyImplicit<M>) {
      replace<member::Mass>(at);
    } else {
      at.y.clear();
    }
  }

 private:
  static Integrands integrands([[maybe_unused]] const Loss& loss) {
    if constexpr (integrates) {
      return loss;
    } else {
      return {};
    }
  }

  template <class T, class Vector>
  static View<T> view(Vector& vector) {
    return {vector.data(), static_cast<int>(vector.size())};
  }

  S space(int size) const { return detail::Home<D>::space(size, device_); }

  member::Sample<double> plain(const newton::Site& at, const double* v) const {
    return {at.t, {at.y, joint_.shape.states}, at.p, {v, joint_.shape.states}};
  }

  template <class Member>
  void replace(Taped& at) const {
    std::vector<Tracer> out = at.y;
    out.resize(at.y.size() + static_cast<std::size_t>(scratch_of(model_)));
    const member::Sample<Tracer> given{at.t, view<const Tracer>(at.y), view<const Tracer>(at.p)};
    member::call<Member>(model_, given, out.data(), given.y.size());
    out.resize(at.y.size());
    at.y = std::move(out);
  }

  const M& model_;
  const Loss& loss_;
  Choice method_;
  D device_;
  Joint<M, Integrands> joint_;
  ArrayOf<S, double> work_;
};

}  // namespace taut::adjoint
