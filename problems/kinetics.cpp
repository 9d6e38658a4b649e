// Reference values at a problem's end are those of the Test Set for IVP Solvers 2.4 (Mazzia, Magherini and
// Iavernaro). The others, and all of e5's, come from Radau IIA of order 13 in extended precision.
#include <taut/problems/kinetics.hpp>

namespace taut::problems {

Standard<Robertson> robertson() {
  return {{.name = "robertson",
           .summary = "autocatalytic kinetics over fifteen decades of time",
           .parameters = {"k1", "k2", "k3"},
           .floors = {1e-8},
           .reference = {{0, 1, 2},
                         {0.4, 4, 40, 400, 4000, 40000, 4e5, 4e6, 4e7, 4e8, 4e9, 4e10, 1e11},
                         {9.851721138610e-01, 3.386395378975e-05, 1.479402218522e-02, 9.055186785843e-01,
                          2.240475687560e-05, 9.445891665887e-02, 7.158270687194e-01, 9.185534764558e-06,
                          2.841637457458e-01, 4.505186684711e-01, 3.222901441675e-06, 5.494781086275e-01,
                          1.832022577767e-01, 8.942371252776e-07, 8.167968479862e-01, 3.898337708548e-02,
                          1.621768315910e-07, 9.610164607377e-01, 4.938274520980e-03, 1.984994087954e-08,
                          9.950617056291e-01, 5.168096014924e-04, 2.068294491224e-09, 9.994831883302e-01,
                          5.203071844121e-05, 2.081335731893e-10, 9.999479690734e-01, 5.207702103573e-06,
                          2.083091559415e-11, 9.999947922771e-01, 5.208276611436e-07, 2.083311716605e-12,
                          9.999994791703e-01, 5.208345176799e-08, 2.083338177925e-13, 9.999999479163e-01,
                          2.083340149701e-08, 8.333360770335e-14, 9.999999791665e-01}}},
          Problem(Robertson{}, {1.0, 0.0, 0.0}, {0.0, 1e11}, {0.04, 1e4, 3e7})};
}

Standard<RobertsonDae> robertson_dae() {
  const auto ode = robertson();
  return {{.name = "robertson_dae",
           .summary = "robertson with its conservation law; DAE",
           .parameters = ode.parameters,
           .floors = {1e-8, 1e-8, 1e-2},
           .reference = ode.reference,
           .slope0 = {-0.04, 0.04, 0}},
          Problem(RobertsonDae{}, ode.problem.y0, {0.0, ode.problem.t1}, ode.problem.p)};
}

Standard<RobertsRoots> roberts_roots() {
  auto ode = robertson();
  ode.reference.times.pop_back();
  ode.reference.values.resize(ode.reference.values.size() - Robertson::size);
  return {{.name = "roberts_roots",
           .summary = "robertson with two events",
           .parameters = ode.parameters,
           .floors = {1e-4, 1e-10, 1e-2},
           .reference = ode.reference,
           .event_times = {2.079549688303e7, 2.640190781876e-1}},
          Problem(RobertsRoots{}, ode.problem.y0, {0.0, 4e10}, ode.problem.p)};
}

Standard<Hires> hires() {
  return {{.name = "hires",
           .summary = "a plant's response to light",
           .floors = {1e-4},
           .reference = {{0, 1, 2, 3, 4, 5, 6, 7},
                         {321.8122},
                         {7.371312573326e-04, 1.442485726316e-04, 5.888729740968e-05, 1.175651343283e-03,
                          2.386356198831e-03, 6.238968252743e-03, 2.849998395186e-03, 2.850001604814e-03}}},
          Problem(Hires{}, {1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0057}, {0.0, 321.8122})};
}

Standard<Orego> orego() {
  return {{.name = "orego",
           .summary = "the Oregonator, a chemical oscillator",
           .reference = {{0, 1, 2}, {360}, {1.000814870319e+00, 1.228178521550e+03, 1.320554942847e+02}}},
          Problem(Orego{}, {1.0, 2.0, 3.0}, {0.0, 360.0})};
}

Standard<Pollu> pollu() {
  const std::vector<double> y0 = {0, 0.2, 0, 0.04, 0, 0, 0.1, 0.3, 0.01, 0, 0, 0, 0, 0, 0, 0, 0.007, 0, 0, 0};
  const std::vector<double> rates = {0.35,    26.6,  1.23e4, 8.6e-4, 8.2e-4, 1.5e4, 1.3e-4, 2.4e4,  1.65e4,
                                     9e3,     0.022, 1.2e4,  1.88,   1.63e4, 4.8e6, 3.5e-4, 0.0175, 1e8,
                                     4.44e11, 1240,  2.1,    5.78,   0.0474, 1780,  3.12};
  std::vector<std::string> names;
  for (std::size_t k = 1; k <= rates.size(); ++k) names.push_back('k' + std::to_string(k));
  return {{.name = "pollu",
           .summary = "air-pollution chemistry; sparse Jacobian",
           .parameters = names,
           .floors = {1e-6},
           .reference = {{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19},
                         {60},
                         {5.646255480023e-02, 1.342484130422e-01, 4.139734331099e-09, 5.523140207484e-03,
                          2.018977262302e-07, 1.464541863494e-07, 7.784249118998e-02, 3.245075353396e-01,
                          7.494013383880e-03, 1.622293157302e-08, 1.135863833257e-08, 2.230505975721e-03,
                          2.087162882799e-04, 1.396921016840e-05, 8.964884856898e-03, 4.352846369330e-18,
                          6.899219696263e-03, 1.007803037366e-04, 1.772146513970e-06, 5.682943292316e-05}}},
          Problem(Pollu{}, y0, {0.0, 60.0}, rates)};
}

// The reference ends at 1e9. Later, rounding in y1 = y2 + y3 leaves double precision only a few digits.
Standard<E5> e5() {
  return {{.name = "e5",
           .summary = "pyrolysis, badly scaled",
           .floors = {1e-20},
           .largest_atol = 1.1e-24,
           .reference = {{0, 1, 2, 3},
                         {10, 1000, 1e5, 1e7, 1e9},
                         {1.759925949768e-03, 1.384628151938e-11, 7.637003853007e-13, 1.308258113408e-11,
                          1.618076999907e-03, 1.382237030498e-10, 8.251573500684e-12, 1.299721295492e-10,
                          7.481320822429e-06, 2.373478156121e-12, 2.212358668958e-12, 1.611194871624e-13,
                          4.715033363040e-10, 1.818889586081e-14, 1.818881237679e-14, 8.348402029632e-20,
                          3.131714832936e-14, 1.484095795287e-16, 1.484095794835e-16, 4.524372827978e-26}}},
          Problem(E5{}, {1.76e-3, 0.0, 0.0, 0.0}, {0.0, 1e13})};
}

Standard<Chemakzo> chemakzo() {
  const std::vector<double> y0 = {0.444, 0.00123, 0, 0.007, 0, 0.35999964};
  std::vector<double> slope(y0.size());
  Chemakzo{}.rhs(0.0, y0.data(), nullptr, slope.data());
  slope[5] = 115.83 * (slope[0] * y0[3] + y0[0] * slope[3]);
  return {{.name = "chemakzo",
           .summary = "a reaction fed with carbon dioxide; DAE",
           .floors = {1e-3},
           .reference = {{0, 1, 2, 3, 4, 5},
                         {180},
                         {1.150794920662e-01, 1.203831471568e-03, 1.611562887408e-01, 3.656156421249e-04,
                          1.708010885264e-02, 4.873531310307e-03}},
           .slope0 = slope},
          Problem(Chemakzo{}, y0, {0.0, 180.0})};
}

}  // namespace taut::problems
