// From a model to the engine of a solve with tangents. The integrators are those of the library.
#pragma once

#include <taut/solver/run/home.hpp>
#include <taut/solver/run/make_engine.hpp>
#include <taut/solver/tangent/member.hpp>
#include <taut/solver/tangent/sensitivities.hpp>

namespace taut::detail {

/// Gives a typed Newton system the face of an ErasedNewton.
template <Space S, class M, class Typed>
class NewtonOf final : public ErasedNewton<S> {
 public:
  NewtonOf(const M& model, int parameters, Typed&& typed)
      : model_(model), parameters_(parameters), typed_(std::move(typed)) {}

  std::unique_ptr<ErasedNewton<S>> clone() const override { return std::make_unique<NewtonOf>(*this); }
  void linearize(const double* p, const Point<double>& at, Stats& stats) override {
    typed_.linearize(model_, View<const double>(p, parameters_), at, stats);
  }
  bool factor(double gamma, Stats& stats) override { return typed_.factor(gamma, stats); }
  bool solve(double* b, const Accuracy<double>& accuracy, Stats& stats) override {
    return typed_.solve(b, accuracy, stats);
  }
  bool solve_two([[maybe_unused]] double* first, [[maybe_unused]] double* second) override {
    if constexpr (requires { typed_.solve_two(first, second); }) return typed_.solve_two(first, second);
    return false;
  }
  Reuse reuse() const override { return typed_.reuse(); }

 private:
  M model_;
  int parameters_;
  Typed typed_;
};

/// Whether the model's passes over one block are unrolled.
template <class M, Device D>
inline constexpr bool unrolls = SmallWithIntegrals<M> && std::is_same_v<D, Cpu>;

template <Device D, Space S, class M>
std::unique_ptr<ErasedNewton<S>> newton_of_block(const S& space, const M& model, const NewtonSetup& setup) {
  if constexpr (unrolls<M, D>) {
    using Unrolled = UnrolledNewton<double, M, unrolled::Spill<double, M, false>, false>;
    if (leaves_choice(setup.options))
      return std::make_unique<NewtonOf<S, M, Unrolled>>(model, static_cast<int>(setup.p.size()), Unrolled());
  }
  return make_newton(space, model, setup);
}

template <class M, Device D>
std::unique_ptr<Engine> tangent_engine(const M& model, const LinearOptions& linear, D device,
                                       const Blocks& blocks, Job&& job, const double* y0) {
  const auto space = Home<D>::space(blocks.size(), device);
  using S = std::remove_const_t<decltype(space)>;
  using I = std::conditional_t<unrolls<M, D>, FixedSpace<static_size<M>()>, S>;
  using Wide = TangentNewton<S, I, Tangent<M>, View<const double>, ErasedNewtonSystem<S>>;
  const Tangent<M> tangent(Home<D>::place(model), blocks);

  std::unique_ptr<ErasedNewton<S>> newton;
  if (job.method != Method::tsit5) {
    const std::vector<double> p(static_cast<std::size_t>(blocks.parameters));
    ErasedNewtonSystem<S> inner{newton_of_block<D>(space.resized(blocks.states), tangent.model,
                                                   {p, linear, job.method == Method::rodas5p})};
    newton =
        std::make_unique<NewtonOf<S, int, Wide>>(0, job.p.size(), Wide(space, tangent, std::move(inner)));
  }
  using Typed = TangentEquations<S, I, Tangent<M>, View<double>>;
  auto equations = std::make_unique<EquationsOf<S, Tangent<M>, Typed>>(space, tangent, job.p);
  return make_erased_engine<S>(space, std::move(job), y0, std::move(equations), std::move(newton));
}

}  // namespace taut::detail
