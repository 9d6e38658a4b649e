// One system whose components are spread over MPI ranks.
#pragma once

#include <taut/mpi/checks.hpp>
#include <taut/mpi/make_newton.hpp>
#include <taut/mpi/run.hpp>
#include <taut/solver/run/make_engine.hpp>

namespace taut::mpi {

/// Where a rank's vectors and model live. The Gpu one is in mpi/gpu.cuh.
template <Device D>
struct Placement;

template <>
struct Placement<Cpu> {
  Cpu device;
  static HostSpace space(int size) { return HostSpace(size); }
  static std::shared_ptr<const detail::Memory> memory() { return detail::host_memory(); }
  template <class M>
  static const M& placed(const M& model) {
    return model;  // NOLINT(bugprone-return-const-ref-from-parameter): the problem outlives its solve
  }
};

template <class M>
std::vector<long long> ghosts_of([[maybe_unused]] const M& model) {
  if constexpr (requires { model.ghosts().begin(); }) {
    const auto& listed = model.ghosts();
    return {listed.begin(), listed.end()};
  } else {
    constexpr bool meant =
        requires(M& changeable) { changeable.ghosts(); } || requires { model.ghosts.size(); };
    static_assert(!meant, "write `std::vector<long long> ghosts() const` (a function, and mind the const)");
    return {};
  }
}

/// Runs the model once on the host, as a serial solve does, on y0 and its ghosts.
template <Space S, class M>
void inspect_slice(const DistributedSpace<S>& space, const Problem<M>& problem, Method method,
                   detail::Facts& facts) {
  auto placed = space.template allocate<double>();
  space.from_host(problem.y0.data(), placed.data(), problem.y0.size());
  space.exchange({placed.data()});
  const std::vector<double> y0 = detail::download(space.local(), placed.data(), space.input_size());
  detail::inspect(problem.model, {y0, problem.t0, problem.t1, problem.p}, method, facts);
}

/// Every rank of `comm` calls this with its own slice of the problem. All return, or all throw the same
/// error.
template <class M, MethodChoice Choice, Device D = Cpu>
LocalSolution solve(MPI_Comm comm, const Problem<M>& problem, Choice method, const Options& options = {},
                    D device = {}) {
  static_assert(
      requires { sizeof(Placement<D>); }, "taut::gpu over MPI needs <taut/mpi/gpu.cuh>, in a .cu file");
  static_assert(member::Has<M, MainMember<M>> && !(std::same_as<D, Gpu> && LaunchesKernels<M>),
                "`launch_rhs` gets no ghost values: over MPI, write the model with `row`");
  Ending ending;
  Team team(comm);
  team.run([&] {
    const Placement<D> where{device};
    const detail::Start start = detail::start_of(problem);
    detail::Facts facts = detail::facts_of(problem.model);
    facts.small = false;
    check_slice(team, facts, start, options, method);
    const DistributedSpace space(team, where.space(facts.size), ghosts_of(problem.model), facts.events);
    inspect_slice(space, problem, method, facts);
    const Share share{space.offset(), space.size(), space.global_size()};
    ending = run(team, {facts, share, space.input_size(), start, options, method, where.memory()},
                 [&](detail::Job&& job) {
                   return detail::erased_engine(space, where.placed(problem.model), {start, options},
                                                std::move(job));
                 });
  });
  if (ending.failure) throw SolveError(*ending.failure);
  return std::move(ending.solution);
}

template <class M, Device D = Cpu>
LocalSolution solve(MPI_Comm comm, const Problem<M>& problem, const Options& options = {}, D device = {}) {
  return solve(comm, problem, AutomaticMethod{}, options, device);
}

}  // namespace taut::mpi
