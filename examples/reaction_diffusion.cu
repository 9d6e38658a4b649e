// One large system on the GPU: the Brusselator on a periodic grid of 256 by 256, with 131,072 equations.
#include <cstdio>
#include <taut/taut.hpp>

struct Brusselator {
  int side;
  int size = 2 * side * side;

  TAUT_FN int at(int x, int y) const { return 2 * ((x + side) % side + side * ((y + side) % side)); }

  // Written by rows, so that each equation gets a thread.
  TAUT_FN auto row(int i, auto /*t*/, auto c, auto p) const {
    const int s = i % 2, x = i / 2 % side, y = i / 2 / side;
    const auto u = c[i - s], v = c[i - s + 1];
    const auto around = c[at(x - 1, y) + s] + c[at(x + 1, y) + s] + c[at(x, y - 1) + s] + c[at(x, y + 1) + s];
    const auto reaction = s == 0 ? 1 + u * u * v - 4.4 * u : 3.4 * u - u * u * v;
    return reaction + p[0] * side * side * (around - 4 * c[i]);
  }
};

int main() {
  if (!taut::gpu_available()) {
    std::puts("This example needs a GPU.");
    return 77;
  }
  const Brusselator model{256};
  const auto hump = [&](int k) { return std::pow(k * (model.side - k), 1.5) / std::pow(model.side, 3); };
  std::vector<double> start(model.size);
  for (int y = 0; y < model.side; ++y) {
    for (int x = 0; x < model.side; ++x) {
      start[model.at(x, y)] = 22 * hump(y);
      start[model.at(x, y) + 1] = 27 * hump(x);
    }
  }
  const taut::Problem problem(model, start, {0.0, 1.0}, {0.002});
  // Only saved rows leave the device.
  const auto s = taut::solve(problem, {.atol = 1e-8, .save_at = {1.0}}, taut::gpu);
  std::printf("in the corner at t = 1: u = %.4f, v = %.3f\n", s.y(0, 0), s.y(0, 1));
}

// Output:
// in the corner at t = 1: u = 0.2399, v = 1.099
