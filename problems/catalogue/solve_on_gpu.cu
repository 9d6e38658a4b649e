#include <taut/problems/catalogue.hpp>
#include <taut/taut.hpp>

namespace taut::problems {

Solution solve_on_gpu(const AnyStandard& standard, Method method, const Options& options) {
  return std::visit([&](const auto& typed) { return taut::solve(typed.problem, method, options, gpu); },
                    standard);
}

}  // namespace taut::problems
