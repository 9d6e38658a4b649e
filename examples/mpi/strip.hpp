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
    const int width = 2 * points;
    const unsigned species = static_cast<unsigned>(i) % 2;
    const int x = static_cast<int>(static_cast<unsigned>(i) / 2 % static_cast<unsigned>(points));
    const int y = static_cast<int>(static_cast<unsigned>(i) / 2 / static_cast<unsigned>(points));
    const int west = i + (x > 0 ? -2 : width - 2);
    const int east = i + (x < points - 1 ? 2 : 2 - width);
    const int south = i + (y > 0 ? -width : size);
    const int north = i + (y < lines - 1 ? width : 2 * width);
    return taut::problems::Brusselator2d::reaction(species, c[i - species], c[i - species + 1]) +
           p[0] * (1.0 * points * points) * (c[west] + c[east] + c[south] + c[north] - 4 * c[i]);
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
