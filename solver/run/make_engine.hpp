// From a typed problem to a running engine: the only code that is compiled for each model.
#pragma once

#include <taut/linalg/host_space.hpp>
#include <taut/solver/device.hpp>
#include <taut/solver/model/mistakes.hpp>
#include <taut/solver/newton/make_newton.hpp>
#include <taut/solver/problem.hpp>
#include <taut/solver/run/erased.hpp>
#include <taut/solver/run/small_system.hpp>
#include <taut/solver/run/trial_run.hpp>

namespace taut::detail {

template <class M>
Facts facts_of(const M& model) {
  check_signatures<M>();
  return {size_of(model),
          events_of(model),
          outputs_of(model),
          scratch_of(model),
          HasMass<M>,
          FullyImplicit<M>,
          member::Has<M, member::Stiff>,
          member::Has<M, member::Initial>,
          HasIndices<M>,
          Differentiable<M>,
          Small<M>};
}

/// What a solve is asked to do, apart from its model.
struct Request {
  Start start;
  const Options& options;
  bool stepping = false;  ///< for an Integrator, which reports no steps but interpolates anywhere
};

/// Runs the model on the host, to catch its mistakes and to learn what its type does not tell.
template <class M>
void inspect(const M& model, const Start& start, [[maybe_unused]] Method method,
             [[maybe_unused]] Facts& facts) {
  try_model(model, start);
  if constexpr (HasMass<M>) {
    if (method == Method::rodas5p || (method == Method::automatic && facts.small))
      facts.mass_varies = mass_varies(model, start);
  }
}

/// Checks a request, and settles its method.
template <class M>
Job make_job(const M& model, const Request& request, Method method, bool small,
             std::shared_ptr<const Memory> memory) {
  const auto& [start, options, stepping] = request;
  Facts facts = facts_of(model);
  facts.small = small;
  check_model(facts);
  check_options(facts, options, epsilon<double>);
  check_times(start.t0, start.t1, options.save_at, options.jumps, options.knots);
  check_start(facts, start, options);
  inspect(model, start, method, facts);
  return {facts, start, options, resolve(method, facts, options), std::move(memory), stepping};
}

template <Space S, class M>
std::unique_ptr<Engine> erased_engine(const S& space, const M& model, const Request& request, Job&& job) {
  const Start& start = request.start;
  const NewtonSetup setup{start.p, request.options.linear, job.method == Method::rodas5p};
  std::unique_ptr<ErasedNewton<S>> newton;
  if constexpr (can_take<M>(Method::imex4)) {
    if (job.method == Method::imex4) newton = make_newton(space, stiff_part(model), setup);
  }
  if (!newton && job.method != Method::tsit5) newton = make_newton(space, model, setup);
  auto equations = std::make_unique<EquationsOf<S, M>>(space, model, job.p);
  return make_erased_engine<S>(space, std::move(job), start.y0.data(), std::move(equations),
                               std::move(newton));
}

template <Method method, Small M>
std::unique_ptr<Engine> small_engine(const M& model, const double* y0, Job&& job) {
  using Types = SmallSystem<double, M, method>;
  using Typed = Equations<double, typename Types::StateSpace, M, View<double>>;
  using Newton = typename Types::template Newton<typename Types::Spill>;
  Typed equations({}, model, job.p);
  return std::make_unique<EngineOf<DriverOf<method, Typed, Newton>>>(std::move(job), y0, std::move(equations),
                                                                     Newton{});
}

/// Calls `use` with `method` as a constant. Only what `resolve` can return for this choice and this small
/// model is compiled: two methods at most.
template <Small M, MethodChoice Choice, class Use>
void with_compiled_method([[maybe_unused]] Method method, [[maybe_unused]] const Use& use) {
  if constexpr (Choice{} != Method::automatic) {
    if constexpr (can_take<M>(Choice{})) use(Choice{});
  } else if constexpr (HasIndices<M>) {
    use(radau5);
  } else {
    if constexpr (can_take<M>(Method::rodas5p)) {
      if (method == Method::rodas5p) return use(rodas5p);
    }
    use(MethodConstant<iterated_method(static_size<M>())>{});
  }
}

inline bool leaves_choice(const LinearOptions& linear) {
  return linear.solver == LinearSolver::automatic && linear.preconditioner == Preconditioner::automatic &&
         linear.products == Products::automatic;
}

/// The Gpu one is in gpu/solve.cuh.
template <Device D>
struct EngineMaker;

template <>
struct EngineMaker<Cpu> {
  template <class M, MethodChoice Choice>
  static std::unique_ptr<Engine> make(const M& model, const Request& request, Choice method, Cpu /*device*/) {
    static_assert(member::Has<M, member::Rhs> || FullyImplicit<M>,
                  "a model with only `launch_rhs` needs taut::gpu");
    constexpr bool compiled = Small<M> && !std::is_same_v<Choice, Method>;
    const bool small = compiled && leaves_choice(request.options.linear);
    Job job = make_job(model, request, method, small, host_memory());
    if constexpr (compiled) {
      if (small) {
        std::unique_ptr<Engine> engine;
        with_compiled_method<M, Choice>(job.method, [&]<Method chosen>(MethodConstant<chosen>) {
          engine = small_engine<chosen>(model, request.start.y0.data(), std::move(job));
        });
        return engine;
      }
    }
    return erased_engine(HostSpace(job.facts.size), model, request, std::move(job));
  }
};

/// False only after a message, which spares the user the errors that would follow it.
template <class M, Device D>
constexpr bool can_run() {
  constexpr bool compiled = requires { sizeof(EngineMaker<D>); };
  static_assert(compiled,
                "taut::gpu needs a file that nvcc compiles: rename this one to .cu and enable CUDA in CMake");
  return compiled && Model<M>;
}

template <class M, MethodChoice Choice, Device D>
std::unique_ptr<Engine> make_engine(const M& model, const Request& request, Choice method, D device) {
  if constexpr (can_run<M, D>()) {
    return EngineMaker<D>::make(model, request, method, device);
  } else {
    return nullptr;
  }
}

template <class M>
Start start_of(const Problem<M>& problem) {
  return {problem.y0, problem.t0, problem.t1, problem.p};
}

}  // namespace taut::detail
