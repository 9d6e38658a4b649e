// Reference values: heat2d's from its sine series, foodweb's and diurnal's from Radau IIA of order 13 in
// extended precision, and the Brusselator's from DOP853 and an exponential Runge-Kutta method.
#include <taut/linalg/error.hpp>
#include <taut/problems/grids.hpp>

#include <fmt/core.h>

namespace taut::problems {
namespace {

using std::numbers::pi;

template <int Species>
Grid<Species> square(int points) {
  constexpr int most = 16384;  // keeps the size within an int
  if (points < 3 || points > most) {
    throw InputError(fmt::format("a grid cannot have {} points on a side; give from 3 to {}", points, most));
  }
  return {points};
}

/// `value(site)` for each component.
template <int Species, class F>
std::vector<double> sample(const Grid<Species>& grid, F value) {
  std::vector<double> values(static_cast<std::size_t>(grid.size));
  for (int i = 0; i < grid.size; ++i) values[static_cast<std::size_t>(i)] = value(grid.site(i));
  return values;
}

double parabola(double x) { return x * (1 - x); }

}  // namespace

Standard<Heat2d> heat2d(int points) {
  const Heat2d model{square<1>(points)};
  const double d = 1.0 / (points - 1);
  const auto y0 = sample(
      model, [&](Site s) { return model.inside(s) ? 16 * parabola(s.x * d) * parabola(s.y * d) : 0.1; });
  Description about{
      .name = "heat2d", .summary = "the heat equation with algebraic edges; banded DAE", .floors = {1e-3}};
  if (points == 10) {
    about.reference = {
        {0, 11, 44},
        {0, 0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64},
        {0, 1.560737692425e-01, 9.754610577656e-01, 0, 1.128892122069e-01, 8.240555095099e-01,
         0, 8.821180200230e-02, 6.880967664591e-01, 0, 5.763732046892e-02, 4.709607582875e-01,
         0, 2.611237593275e-02, 2.163117774982e-01, 0, 5.466393665364e-03, 4.532097320790e-02,
         0, 2.398557620195e-04, 1.988610391776e-03, 0, 4.617963315723e-07, 3.828688442362e-06}};
  }
  return {about, Problem(model, y0, {0.0, 10.24})};
}

Standard<Foodweb> foodweb(int points) {
  const auto grid = square<2>(points);
  const double d = 1.0 / (points - 1);
  const auto birth = sample(Grid<1>{points}, [&](Site s) {
    return 1 + 50 * s.x * d * s.y * d + 1000 * std::sin(4 * pi * s.x * d) * std::sin(4 * pi * s.y * d);
  });
  const auto y0 = sample(grid, [&](Site s) {
    return s.species == 0 ? 10 + std::pow(16 * parabola(s.x * d) * parabola(s.y * d), 2) : 1e5;
  });
  Description about{.name = "foodweb", .summary = "prey and predator that diffuse; banded DAE"};
  if (points == 20) {
    about.reference = {
        {0, 1, 798, 799},
        {0, 0.001, 0.01, 0.1, 1},
        {1.000000000000e+01, 9.999899990589e+04, 1.000000000000e+01, 9.994900180608e+04, 1.031827648862e+01,
         1.031869728362e+05, 1.082678183259e+01, 1.082218727292e+05, 1.618876104403e+02, 1.618891083942e+06,
         1.973492976129e+02, 1.973456331183e+06, 2.401904032765e+02, 2.401915052338e+06, 2.707208849980e+02,
         2.707168903996e+06, 2.401904032765e+02, 2.401915052338e+06, 2.707208849980e+02, 2.707168903996e+06}};
  }
  return {about, Problem(Foodweb{grid, birth}, y0, {0.0, 1.0})};
}

Standard<Diurnal> diurnal(int points) {
  const auto grid = square<2>(points);
  const double d = 20.0 / (points - 1);
  std::vector<double> mixing;
  for (int j = 0; j <= points; ++j) mixing.push_back(1e-8 * std::exp((30 + (j - 0.5) * d) / 5) / (d * d));
  const auto bump = [&](int k) {
    const double square_of_offset = std::pow((k * d - 10) / 10, 2);
    return 1 - square_of_offset + square_of_offset * square_of_offset / 2;
  };
  const auto y0 = sample(grid, [&](Site s) { return (s.species == 0 ? 1e6 : 1e12) * bump(s.x) * bump(s.y); });
  Description about{
      .name = "diurnal", .summary = "oxygen and ozone through one day; banded", .floors = {100}};
  if (points == 10) {
    about.reference = {{0, 1, 88, 89, 198, 199},
                       {7200, 14400, 21600, 28800, 36000, 43200, 50400, 57600, 64800, 72000, 79200, 86400},
                       {1.046833920342e+04,
                        2.526726092344e+11,
                        2.963687244175e+04,
                        7.153659716722e+11,
                        1.118525739814e+04,
                        2.699771089909e+11,
                        6.659020879950e+06,
                        2.581914976070e+11,
                        5.315902830395e+06,
                        2.056750041857e+11,
                        7.300813073789e+06,
                        2.832859985599e+11,
                        2.664973356193e+07,
                        2.992789830215e+11,
                        1.036518653061e+07,
                        1.028291772254e+11,
                        2.930768482290e+07,
                        3.313439355911e+11,
                        8.702136516135e+06,
                        3.380369117907e+11,
                        1.292001239251e+07,
                        5.029423240677e+11,
                        9.650056438385e+06,
                        3.750971729199e+11,
                        1.404043425482e+04,
                        3.386788220589e+11,
                        2.028854664462e+04,
                        4.893994761392e+11,
                        1.560906942319e+04,
                        3.765180350535e+11,
                        0,
                        3.382343447391e+11,
                        0,
                        1.355159825717e+11,
                        0,
                        3.803539167001e+11,
                        0,
                        3.358178804446e+11,
                        0,
                        4.930348707003e+11,
                        0,
                        3.864460972632e+11,
                        0,
                        3.320329247089e+11,
                        0,
                        9.649757108505e+11,
                        0,
                        3.909013267449e+11,
                        0,
                        3.313041428654e+11,
                        0,
                        8.921782089488e+11,
                        0,
                        3.963436676092e+11,
                        0,
                        3.329739239295e+11,
                        0,
                        6.186281830566e+11,
                        0,
                        4.038863983452e+11,
                        0,
                        3.334428728420e+11,
                        0,
                        6.669050668754e+11,
                        0,
                        4.120274516856e+11,
                        0,
                        3.351798130580e+11,
                        0,
                        9.106216781777e+11,
                        0,
                        4.162525409962e+11}};
  }
  return {about, Problem(Diurnal{grid, 4e-6 / (d * d), 1e-3 / (2 * d), mixing}, y0, {0.0, 86400.0})};
}

Standard<Brusselator2d> brusselator2d(int points, double diffusion) {
  const Brusselator2d model{square<2>(points)};
  const auto y0 = sample(model, [&](Site s) {
    const double hump = parabola(static_cast<double>(s.species == 0 ? s.y : s.x) / points);
    return (s.species == 0 ? 22 : 27) * hump * std::sqrt(hump);
  });
  Description about{.name = "brusselator2d",
                    .summary = "reaction and diffusion on a periodic square; sparse",
                    .parameters = {"a"}};
  if (diffusion == 0.002) {
    if (points == 64) about.reference = {{0, 1}, {1}, {2.398343150599e-1, 1.097359895301}};
    if (points == 256) about.reference = {{0, 1}, {1}, {2.398664187376e-1, 1.099056717250}};
    if (points == 1024) about.reference = {{0, 1}, {1}, {2.39868114493e-1, 1.09914894564}};
  }
  return {about, Problem(model, y0, {0.0, 1.0}, {diffusion})};
}

}  // namespace taut::problems
