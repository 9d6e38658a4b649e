#include <taut/problems/grids.hpp>
#include <taut/taut.hpp>

int main() {
  const auto heat = taut::problems::heat2d();
  return heat.error(taut::solve(heat.problem, taut::bdf, heat.options(1e-6))) < 1e-4 ? 0 : 1;
}
