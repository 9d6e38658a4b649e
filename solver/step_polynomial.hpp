// One step's interpolant, whatever the method, as its values at six Chebyshev points of [0, 1].
#pragma once

namespace taut::detail {

struct StepPolynomial {
  static constexpr int nodes = 6;
  static constexpr double node[nodes] = {
      0, 0.09549150281252629, 0.34549150281252627, 0.65450849718747373, 0.90450849718747373, 1};

  /// What each value counts for at x, and in the slope there.
  double weight[nodes];
  double slope[nodes];

  explicit StepPolynomial(double x) {
    for (int j = 0; j < nodes; ++j) {
      double product = 1;
      double derivative = 0;
      double divisor = 1;
      for (int m = 0; m < nodes; ++m) {
        if (m == j) continue;
        derivative = derivative * (x - node[m]) + product;
        product *= x - node[m];
        divisor *= node[j] - node[m];
      }
      weight[j] = product / divisor;
      slope[j] = derivative / divisor;
    }
  }
};

}  // namespace taut::detail
