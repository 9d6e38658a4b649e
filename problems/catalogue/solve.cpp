#include <taut/problems/catalogue.hpp>

namespace taut::problems {

// The other files of this folder instantiate it, a few models each, so that they compile side by side.
template <class M>
Solution solve_by(const Problem<M>& problem, Method method, const Options& options);

Solution solve(const AnyStandard& standard, Method method, const Options& options) {
  return std::visit([&](const auto& typed) { return solve_by(typed.problem, method, options); }, standard);
}

}  // namespace taut::problems
