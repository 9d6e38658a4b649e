// Reaction and diffusion on square grids, written by rows so that they spread over threads.
#pragma once

#include <taut/problems/standard.hpp>
#include <taut/solver/model/scalar.hpp>
#include <taut/solver/model/table.hpp>

#include <numbers>

namespace taut::problems {

/// One species at one point, and its place in the state.
struct Site {
  int index;
  int species;
  int x;
  int y;
};

/// A square of `points` by `points`, with the species of a point side by side.
template <int Species>
struct Grid {
  static constexpr int species = Species;
  int points;
  int size = Species * points * points;

  TAUT_FN Site site(int i) const {
    const auto index = static_cast<unsigned>(i);
    const auto width = static_cast<unsigned>(points);
    return {i, static_cast<int>(index % Species), static_cast<int>(index / Species % width),
            static_cast<int>(index / Species / width)};
  }

  /// The same species at the four neighbours. A step over the edge lands `beyond` points inside it.
  struct Neighbours {
    int west, east, south, north;
  };
  TAUT_FN Neighbours around(Site s, int beyond) const {
    const int line = Species * points;
    return {s.index + (s.x > 0 ? -Species : beyond * Species),
            s.index + (s.x < points - 1 ? Species : -beyond * Species),
            s.index + (s.y > 0 ? -line : beyond * line),
            s.index + (s.y < points - 1 ? line : -beyond * line)};
  }
  TAUT_FN Neighbours mirrored(Site s) const { return around(s, 1); }
  TAUT_FN Neighbours periodic(Site s) const { return around(s, points - 1); }

  TAUT_FN static auto stencil(auto c, int centre, Neighbours n) {
    return c[n.west] + c[n.east] + c[n.south] + c[n.north] - 4 * c[centre];
  }
};

/// The heat equation, with the edges held at zero by algebraic equations (SUNDIALS' idaHeat2D_bnd).
struct Heat2d : Grid<1> {
  TAUT_FN bool inside(Site s) const { return s.x > 0 && s.x < points - 1 && s.y > 0 && s.y < points - 1; }

  TAUT_FN auto rate(Site s, auto /*t*/, auto u, auto /*p*/) const -> Scalar<decltype(u)> {
    const int i = s.index;
    if (!inside(s)) return u[i];
    return (points - 1) * (points - 1) * stencil(u, i, {i - 1, i + 1, i - points, i + points});
  }
  TAUT_FN bool differential(Site s) const { return inside(s); }

  TAUT_FN auto row(int i, auto t, auto u, auto p) const { return rate(site(i), t, u, p); }
  TAUT_FN auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const -> Scalar<decltype(v)> {
    if (differential(site(i))) return v[i];
    return 0;
  }
};

/// Prey, and a predator in instant equilibrium with it (SUNDIALS' idaFoodWeb_bnd).
struct Foodweb : Grid<2> {
  Table<double> birth;  ///< at each point

  TAUT_FN auto rate(Site s, auto /*t*/, auto c, auto /*p*/) const {
    const auto prey = c[s.index - s.species];
    const auto predator = c[s.index - s.species + 1];
    const double b = birth[s.x + points * s.y];
    const auto spread = (points - 1) * (points - 1) * stencil(c, s.index, mirrored(s));
    return s.species == 0 ? spread + prey * (b - prey - 5e-7 * predator)
                          : 0.05 * spread + predator * (1e4 * prey - b - predator);
  }
  TAUT_FN static bool differential(Site s) { return s.species == 0; }

  TAUT_FN auto row(int i, auto t, auto c, auto p) const { return rate(site(i), t, c, p); }
  TAUT_FN auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const -> Scalar<decltype(v)> {
    if (differential(site(i))) return v[i];
    return 0;
  }
};

/// Atomic oxygen and ozone through one day (SUNDIALS' cvDiurnal_kry).
struct Diurnal : Grid<2> {
  double diffusion;      ///< horizontal, over the spacing squared
  double wind;           ///< over twice the spacing
  Table<double> mixing;  ///< vertical diffusion just below each line, over the spacing squared

  TAUT_FN auto rate(Site s, auto t, auto c, auto /*p*/) const {
    // At night both rates underflow to zero. Without a branch, the compiler computes them once for all rows.
    const auto sun = fmax(sin(t * (std::numbers::pi / 43200)), 1e-3);
    const auto q3 = exp(-22.62 / sun);
    const auto q4 = exp(-7.601 / sun);
    const Neighbours n = mirrored(s);
    const auto here = c[s.index];
    const auto transport = diffusion * (c[n.east] - 2 * here + c[n.west]) + wind * (c[n.east] - c[n.west]) +
                           mixing[s.y + 1] * (c[n.north] - here) - mixing[s.y] * (here - c[n.south]);
    const auto oxygen = c[s.index - s.species];
    const auto ozone = c[s.index - s.species + 1];
    const auto formed = (1.63e-16 * 3.7e16) * oxygen - q4 * ozone;
    const auto freed = (2 * 3.7e16) * q3 - formed;
    return transport - 4.66e-16 * oxygen * ozone + (s.species == 0 ? freed : formed);
  }
  TAUT_FN auto row(int i, auto t, auto c, auto p) const { return rate(site(i), t, c, p); }
};

/// The Brusselator on the periodic unit square (after Hairer and Wanner, Solving ODEs II). p[0] is diffusion.
struct Brusselator2d : Grid<2> {
  double inverse_area = 1.0 * points * points;

  TAUT_FN static auto reaction(int which, auto u, auto v) {
    const auto conversion = u * (u * v - 3.4);
    return which == 0 ? 1 - u + conversion : -conversion;
  }
  TAUT_FN auto rate(Site s, auto /*t*/, auto c, auto p) const {
    return reaction(s.species, c[s.index - s.species], c[s.index - s.species + 1]) +
           p[0] * inverse_area * stencil(c, s.index, periodic(s));
  }
  TAUT_FN auto row(int i, auto t, auto c, auto p) const { return rate(site(i), t, c, p); }
};

// Reference values come with the default arguments, and with 256 and 1024 points for the Brusselator.
// The edges of heat2d and the predator of foodweb start from mere guesses.
Standard<Heat2d> heat2d(int points = 10);
Standard<Foodweb> foodweb(int points = 20);
Standard<Diurnal> diurnal(int points = 10);
Standard<Brusselator2d> brusselator2d(int points = 64, double diffusion = 0.002);

}  // namespace taut::problems
