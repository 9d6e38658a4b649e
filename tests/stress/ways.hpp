// The model types and the interfaces by which a random problem is solved.
#pragma once

#include <stress/trial.hpp>

namespace stress {

template <class M>
M model_of(const Member& member) {
  const int size = member.system.modes.size();
  if constexpr (requires { M{{{size}, member.system}}; }) {
    return {{{size}, member.system}};
  } else {
    return {{size}, member.system};
  }
}

template <class M>
taut::Problem<M> problem_of(const Family& family) {
  return {model_of<M>(family.members[0]), family.members[0].y0, family.interval};
}

template <class M, class Choice, class Device = taut::Cpu>
std::vector<Ending> solve_one(const Family& family, Choice method) {
  try {
    const taut::Solution s = taut::solve(problem_of<M>(family), method, family.options, Device{});
    return {{s.status, family.error(0, [&](auto k, auto i) { return s.y(k, i); }), s.stats.steps}};
  } catch (const taut::SolveError& error) {
    return {{error.status(), 0, error.partial().stats.steps}};
  }
}

template <class M, class Choice, class Device = taut::Cpu>
std::vector<Ending> solve_all(const Family& family, Choice method) {
  taut::Ensemble ensemble(problem_of<M>(family), family.members.size());
  for (std::size_t m = 0; m < ensemble.size(); ++m) {
    ensemble.set_model(m, model_of<M>(family.members[m]));
    for (std::size_t i = 0; i < family.floors.size(); ++i) ensemble.y0(m, i) = family.members[m].y0[i];
  }
  const auto r = taut::solve(ensemble, method, family.options, Device{});
  std::vector<Ending> endings;
  for (std::size_t m = 0; m < ensemble.size(); ++m) {
    const double error = r.ok(m) ? family.error(m, [&](auto k, auto i) { return r.y(m, k, i); }) : 0;
    endings.push_back({r.status(m), error, r.report(m).steps});
  }
  return endings;
}

/// A model type and an interface.
struct Way {
  const char* name;
  int size;  ///< 0: any, with any linear solver; -1: any, with the default one
  bool implicit;
  int members;
  std::vector<Ending> (*solve)(const Family&, taut::Method);
  std::vector<taut::Method> methods{taut::Method::automatic};
  bool on_gpu = false;
};

template <class M>
std::vector<Ending> one_by_default(const Family& family, taut::Method /*method*/) {
  return solve_one<M>(family, taut::AutomaticMethod{});
}

template <class M, taut::Method method, class Device = taut::Cpu>
std::vector<Ending> all_by(const Family& family, taut::Method /*method*/) {
  return solve_all<M, taut::MethodConstant<method>, Device>(family, {});
}

/// A program links those of the CPU or those of the GPU.
const std::vector<Way>& ways();

}  // namespace stress
