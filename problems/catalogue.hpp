// The standard problems and the methods by name. Each pair is compiled once, in the library taut_catalogue.
#pragma once

#include <taut/problems/engineering.hpp>
#include <taut/problems/grids.hpp>
#include <taut/problems/kinetics.hpp>
#include <taut/solver/solution.hpp>

#include <string_view>
#include <utility>
#include <variant>

namespace taut::problems {

using AnyStandard =
    std::variant<Standard<Robertson>, Standard<RobertsonDae>, Standard<RobertsRoots>, Standard<Hires>,
                 Standard<Orego>, Standard<Vdpol>, Standard<Pollu>, Standard<E5>, Standard<Chemakzo>,
                 Standard<Transamp>, Standard<Caraxis>, Standard<Coagulation<64>>, Standard<Heat2d>,
                 Standard<Foodweb>, Standard<Diurnal>, Standard<Brusselator2d>>;

/// Every problem at its standard size.
std::vector<AnyStandard> catalogue();

/// Throws an InputError that lists the names. `points`, if not zero, is the side of a grid.
AnyStandard find(std::string_view name, int points = 0);

const Description& describe(const AnyStandard& standard);

/// The problem, ending at its last reference time.
AnyStandard judged_part(AnyStandard standard);

/// The values of an enumeration with their names.
template <class Choice>
using Names = std::vector<std::pair<std::string, Choice>>;

extern const Names<LinearSolver> linear_solvers;
extern const Names<Preconditioner> preconditioners;

template <class Choice>
const std::string& name_of(Choice choice, const Names<Choice>& names) {
  return std::find_if(names.begin(), names.end(), [&](const auto& entry) { return entry.second == choice; })
      ->first;
}

/// Those that some standard problem can take.
inline constexpr Method methods[] = {Method::automatic, Method::bdf,    Method::tr_bdf2, Method::esdirk4,
                                     Method::rodas5p,   Method::radau5, Method::tsit5};

Solution solve(const AnyStandard& standard, Method method, const Options& options);

/// Defined only where taut is built with CUDA.
Solution solve_on_gpu(const AnyStandard& standard, Method method, const Options& options);

}  // namespace taut::problems
