#pragma once

#include "files.hpp"

#include <taut/problems/catalogue.hpp>
#include <taut/taut.hpp>

namespace cli {

/// `parameters` has a row of them all for each member.
taut::EnsembleSolution<double> sweep_on_gpu(const taut::problems::AnyStandard& standard,
                                            const Rows& parameters, const taut::Options& options);

/// Those with parameters, but for the grid, whose members would each fill the device.
template <class M>
concept Sweepable =
    std::same_as<M, taut::problems::Robertson> || std::same_as<M, taut::problems::RobertsonDae> ||
    std::same_as<M, taut::problems::Pollu> || std::same_as<M, taut::problems::Coagulation<64>>;

[[noreturn]] inline void refuse_sweep(const std::string& problem) {
  throw taut::InputError(problem +
                         " cannot be swept; choose from robertson, robertson_dae, pollu, coagulation");
}

template <class Device>
taut::EnsembleSolution<double> sweep_on(Device device, const taut::problems::AnyStandard& standard,
                                        const Rows& parameters, const taut::Options& options) {
  const auto solve_all =
      [&]<class M>(const taut::problems::Standard<M>& typed) -> taut::EnsembleSolution<double> {
    if constexpr (Sweepable<M>) {
      taut::Ensemble ensemble(typed.problem, parameters.count());
      for (std::size_t m = 0; m < ensemble.size(); ++m) {
        for (std::size_t j = 0; j < parameters.width; ++j) ensemble.p(m, j) = parameters[m][j];
      }
      return taut::solve(ensemble, options, device);
    } else {
      refuse_sweep(typed.name);
    }
  };
  return std::visit(solve_all, standard);
}

}  // namespace cli
