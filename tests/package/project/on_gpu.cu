#include <taut/problems/grids.hpp>
#include <taut/taut.hpp>

int main() {
  constexpr int skipped = 77;
  if (!taut::gpu_available()) return skipped;
  const auto grid = taut::problems::brusselator2d();
  return grid.error(taut::solve(grid.problem, taut::bdf, grid.options(1e-6), taut::gpu)) < 1e-4 ? 0 : 1;
}
