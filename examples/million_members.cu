// A sweep on the GPU: an enzyme's kinetics for each of 1,000 by 1,000 pairs of rates.
#include <cstdio>
#include <taut/taut.hpp>

struct Enzyme {
  static constexpr int size = 2;  // substrate, and enzyme that is bound to it
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    const auto binding = p[0] * y[0] * (0.01 - y[1]) - 1e3 * y[1];
    dy[0] = -binding;
    dy[1] = binding - p[1] * y[1];
  }
};

int main() {
  if (!taut::gpu_available()) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  taut::Ensemble ensemble(taut::Problem(Enzyme{}, {1.0, 0.0}, {0.0, 10.0}, {0.0, 0.0}), 1'000'000);
  for (std::size_t m = 0; m < ensemble.size(); ++m) {
    ensemble.p(m, 0) = 10.0 * (1 + m / 1000);
    ensemble.p(m, 1) = 0.01 * (1 + m % 1000);
  }
  const auto r = taut::solve(ensemble, taut::rodas5p, {.progress = taut::progress_bar()}, taut::gpu);

  int failed = 0;
  for (std::size_t m = 0; m < r.size(); ++m) failed += r.ok(m) ? 0 : 1;
  std::printf("%d failed\n", failed);
  for (const std::size_t m : {499'499, 999'999})
    std::printf("rates %g and %g leave %.3f\n", ensemble.p(m, 0), ensemble.p(m, 1), r.y(m, 0, 0));
}

// Output:
// 0 failed
// rates 5000 and 5 leave 0.595
// rates 10000 and 10 leave 0.172
