// The Brusselator on a periodic square, cut into strips of whole lines.
#pragma once

#include <taut/mpi/shares.hpp>
#include <taut/problems/grids.hpp>
#include <taut/solver/problem.hpp>

#include <cmath>
#include <vector>

/// One rank's lines, with the two species of a point side by side.
struct Strip {
  int points;  // on a side of the square
  int first_line;
  int lines;
  int size = 2 * points * lines;

  /// The line below the strip and the line above it, by their indices in the whole state.
  std::vector<long long> ghosts() const {
    std::vector<long long> indices;
    if (lines == 0) return indices;
    for (const long long line : {first_line - 1 + points, first_line + lines}) {
      for (int k = 0; k < 2 * points; ++k) indices.push_back(line % points * 2 * points + k);
    }
    return indices;
  }

  /// Ghost k is c[size + k].
  TAUT_FN auto row(int i, auto /*t*/, auto c, auto p) const {
    const std::ptrdiff_t width = 2L * points;
    const unsigned species = static_cast<unsigned>(i) % 2;
    const unsigned point = static_cast<unsigned>(i) / 2;
    const std::ptrdiff_t here = 2L * point;
    const std::ptrdiff_t x = 2L * (point % static_cast<unsigned>(points));
    const auto at = [&](std::ptrdiff_t offset) { return c[here + offset + species]; };
    const auto around = at(x > 0 ? -2 : width - 2) + at(x < width - 2 ? 2 : 2 - width) +
                        at(here >= width ? -width : size) + at(here < size - width ? width : 2 * width);
    return taut::problems::Brusselator2d::reaction(species, c[here], c[here + 1]) +
           p[0] * (1.0 * points * points) * (around - 4 * at(0));
  }
};

/// This rank's part of the standard problem `brusselator2d`.
inline taut::Problem<Strip> strip_problem(MPI_Comm comm, int points, double diffusion) {
  const taut::mpi::Share lines = taut::mpi::split(comm, points);
  const Strip strip{points, static_cast<int>(lines.first), lines.count};
  const auto hump = [&](int k) { return std::pow(1.0 * k / points * (1 - 1.0 * k / points), 1.5); };
  std::vector<double> start;
  for (int y = strip.first_line; y < strip.first_line + strip.lines; ++y) {
    for (int x = 0; x < points; ++x) start.insert(start.end(), {22 * hump(y), 27 * hump(x)});
  }
  return {strip, start, {0.0, 1.0}, {diffusion}};
}
