#include <peers/equations.hpp>

namespace peers {

std::unique_ptr<Equations> equations(const taut::problems::AnyStandard& standard) {
  return std::visit([](const auto& typed) { return equations(typed.problem); }, standard);
}

Task task(const taut::problems::AnyStandard& standard, double rtol) {
  const auto convert = [&](const auto& typed) {
    const taut::Tolerance atol = typed.atol(rtol);
    return Task{.y0 = typed.problem.y0,
                .p = typed.problem.p,
                .t0 = typed.problem.t0,
                .save_at = typed.reference.times,
                .rtol = rtol,
                .atol = atol.is_list() ? atol.list() : std::vector{atol[0]},
                .slope0 = typed.slope0};
  };
  return std::visit(convert, standard);
}

}  // namespace peers
