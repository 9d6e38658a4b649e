#pragma once

#include <taut/taut.hpp>

struct Small {
  static constexpr int size = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const { dy[0] = -y[0]; }
};

/// Long enough for its passes to be threaded.
struct Large {
  int size = 100'000;
  TAUT_FN auto row(int i, auto /*t*/, auto y, auto /*p*/) const { return -y[i]; }
};

/// y(1) = 1 / e, by each way on the CPU. Each file compiles a copy of its own.
static std::vector<double> decays() {
  const taut::Options options{.save_at = {1}};
  const taut::Problem small(Small{}, {1.0}, {0, 1});
  const taut::Problem large(Large{}, std::vector<double>(Large{}.size, 1.0), {0, 1});
  return {taut::solve(small, options).y(0, 0), taut::solve(small, taut::bdf, options).y(0, 0),
          taut::solve(large, options).y(0, 99'999), taut::solve(taut::Ensemble(small, 3)).y(2, 0, 0)};
}

std::vector<double> decays_by_nvcc();
