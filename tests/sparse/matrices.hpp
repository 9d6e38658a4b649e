// Seeded matrices, and the slow and obvious arithmetic that the library is held against.
#pragma once

#include <taut/linalg/sparse_matrix.hpp>

#include <cmath>
#include <functional>
#include <random>
#include <vector>

namespace sparse_test {

using Triplets = std::vector<taut::Triplet<double>>;
using Values = std::vector<double>;

inline Values random_values(int size, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<double> uniform(-1, 1);
  Values values(size);
  for (double& value : values) value = uniform(random);
  return values;
}

inline Values times(const Triplets& a, const Values& x) {
  Values y(x.size());
  for (const auto& [i, j, value] : a) y[i] += value * x[j];
  return y;
}

inline double dot(const Values& x, const Values& y) {
  double sum = 0;
  for (std::size_t i = 0; i < x.size(); ++i) sum += x[i] * y[i];
  return sum;
}

inline double relative_error(Values x, const Values& exact) {
  for (std::size_t i = 0; i < x.size(); ++i) x[i] -= exact[i];
  return std::sqrt(dot(x, x) / dot(exact, exact));
}

/// Scales the rows by factors from 1e-9 to 1e9.
inline Triplets badly_scaled(Triplets a, int size) {
  const Values exponents = random_values(size, 5);
  for (auto& entry : a) entry.value *= std::pow(1e9, exponents[entry.row]);
  return a;
}

enum class Edge { periodic, mirror, zero, algebraic };

/// I - gamma J for species that react and spread over a square grid.
struct Diffusion {
  int side = 48;
  int species = 1;
  bool interleaved = true;
  Edge edge = Edge::periodic;
  double gamma = 1e4;
  double reaction = 0;  ///< the rate at which each species turns into the next
  double wind = 0;
  int moving = 1000;  ///< how many of the species spread
  std::function<double(double x, double y, bool across)> conductivity = [](double, double, bool) {
    return 1.0;
  };

  int size() const { return side * side * species; }

  int at(int x, int y, int k) const {
    const int cell = x + side * y;
    return interleaved ? cell * species + k : k * side * side + cell;
  }

  Triplets triplets() const {
    Triplets a;
    for (int cell = 0; cell < side * side; ++cell) {
      for (int k = 0; k < species; ++k) add_row(a, cell % side, cell / side, k);
    }
    return a;
  }

 private:
  void add_row(Triplets& a, int x, int y, int k) const {
    const int i = at(x, y, k);
    if (edge == Edge::algebraic && (x == 0 || y == 0 || x == side - 1 || y == side - 1)) {
      a.push_back({i, i, -gamma});
      return;
    }
    a.push_back({i, i, 1 + gamma * reaction});
    a.push_back({i, at(x, y, (k + 1) % species), -gamma * reaction});
    if (k >= moving) return;
    for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
      const double flow =
          conductivity((x + 0.5 * dx) / side, (y + 0.5 * dy) / side, dx != 0) + (dx < 0 ? wind : 0);
      a.push_back({i, i, gamma * flow});
      const bool outside = x + dx < 0 || y + dy < 0 || x + dx == side || y + dy == side;
      if (outside && edge == Edge::zero) continue;
      const int sign = outside && edge == Edge::mirror ? -1 : 1;
      a.push_back({i, at((x + sign * dx + side) % side, (y + sign * dy + side) % side, k), -gamma * flow});
    }
  }
};

/// The Newton matrix of x' = -x, 0 = a cos t - b sin t - x, 0 = a sin t + b cos t, whose pivots at t = 0
/// vanish at a quarter turn. Each copy has its rows rotated by `shift`.
inline Triplets turning_pivots(int copies, double t, double gamma, int shift) {
  Triplets a;
  const double c = gamma * std::cos(t);
  const double s = gamma * std::sin(t);
  for (int x = 0; x < 3 * copies; x += 3) {
    const auto row = [&](int k) { return x + (k + shift) % 3; };
    a.insert(a.end(), {{row(0), x, 1 + gamma},
                       {row(1), x, gamma},
                       {row(1), x + 1, -c},
                       {row(1), x + 2, s},
                       {row(2), x + 1, -s},
                       {row(2), x + 2, -c}});
  }
  return a;
}

/// How many iterations of GMRES, preconditioned on the left, bring the true error below `tolerance`.
inline int iterations_to_solve(const Triplets& a, const Values& exact, double tolerance,
                               const std::function<Values(const Values&)>& precondition) {
  constexpr int limit = 60;
  Values x(exact.size());
  Values residual = precondition(times(a, exact));
  std::vector<Values> steps;
  std::vector<Values> images;
  const auto add = [](double factor, const Values& from, Values& to) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += factor * from[i];
  };
  for (int iteration = 1; iteration < limit; ++iteration) {
    Values step = residual;
    Values image = precondition(times(a, step));
    for (std::size_t k = 0; k < steps.size(); ++k) {
      const double overlap = dot(image, images[k]) / dot(images[k], images[k]);
      add(-overlap, steps[k], step);
      add(-overlap, images[k], image);
    }
    const double length = dot(residual, image) / dot(image, image);
    add(length, step, x);
    add(-length, image, residual);
    if (relative_error(x, exact) < tolerance) return iteration;
    steps.push_back(step);
    images.push_back(image);
  }
  return limit;
}

}  // namespace sparse_test
