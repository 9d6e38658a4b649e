// The preconditioners, for any space.
#pragma once

#include "product_suite.hpp"

#include <taut/linalg/preconditioner.hpp>

#include <numbers>
#include <string>

namespace sparse_test {

template <class S>
using Make = std::unique_ptr<taut::SparsePreconditioner<S>> (*)(const taut::CsrMatrix<double, S>&);

template <class S>
taut::CsrMatrix<double, S> square(int size, const Triplets& a) {
  return taut::CsrMatrix<double, S>::from_triplets(size, size, a);
}

template <class S>
Values applied(taut::SparsePreconditioner<S>& preconditioner, const Values& b) {
  const taut::Vector<double, S> in(b);
  taut::Vector<double, S> out(Values(b.size(), std::numeric_limits<double>::quiet_NaN()));
  preconditioner.apply(in.data(), out.data());
  return to_host(out);
}

/// Cells that do not touch, with dense blocks whose diagonal is zero.
inline Triplets separate_cells(int cells, int species, bool interleaved) {
  const Values values = random_values(cells * species * species, species);
  const auto at = [&](int cell, int k) { return interleaved ? cell * species + k : k * cells + cell; };
  Triplets a;
  for (int cell = 0; cell < cells; ++cell) {
    for (int k = 0; k < species; ++k) {
      for (int m = 0; m < species; ++m) {
        const double dominant = m == (k + 1) % species ? species + 1 : 0;
        if (m != k || species == 1) a.push_back({at(cell, k), at(cell, m), dominant + values[a.size()]});
      }
    }
  }
  return a;
}

template <class S>
void check_exact_on_separate_cells(Make<S> make) {
  const auto check = [&](int size, const Triplets& a) {
    const Values x = random_values(size, 3);
    CHECK(relative_error(applied(*make(square<S>(size, a)), times(a, x)), x) < 1e-13);
  };
  for (const int species : {1, 2, 3, 7, 32}) {
    for (const bool interleaved : {true, false}) {
      INFO(species, " species, interleaved: ", interleaved);
      check(37 * species, badly_scaled(separate_cells(37, species, interleaved), 37 * species));
    }
  }
  for (const int shift : {0, 1, 2}) check(600, turning_pivots(200, std::numbers::pi / 2, 1e-9, shift));
}

template <class S>
void check_contract(Make<S> make) {
  Diffusion problem{.side = 70, .species = 2, .gamma = 1, .reaction = 3};
  const int size = problem.size();
  const Values b = random_values(size, 4);
  const auto first = square<S>(size, problem.triplets());
  const auto preconditioner = make(first);
  const Values before = applied(*preconditioner, b);
  CHECK(applied(*make(first), b) == before);

  const auto copy = preconditioner->clone();
  problem.gamma = 1024;  // a power of two leaves the couplings' ratios, and so the grids, just as they were
  const auto second = square<S>(size, problem.triplets());
  preconditioner->update(second);
  CHECK(applied(*preconditioner, b) == applied(*make(second), b));
  CHECK(applied(*preconditioner, b) != before);

  taut::Vector<double, S> in_place(b);
  copy->apply(in_place.data(), in_place.data());
  CHECK(to_host(in_place) == before);

  CHECK_REFUSED(copy->update(square<S>(size, {})), "another pattern");
  CHECK_REFUSED(make(taut::CsrMatrix<double, S>::from_triplets(2, 3, {})), "square");
  CHECK(applied(*make(square<S>(0, {})), {}).empty());
}

template <class S>
void check_finite_on_any_matrix(Make<S> make) {
  for (const int entries : {0, 40, 300, 3000}) {
    const Values out = applied(*make(square<S>(101, scattered(101, 101, entries, 9))), random_values(101, 1));
    CHECK(std::ranges::all_of(out, [](double value) { return std::isfinite(value); }));
  }
}

/// To an error of 1e-6, for a solution with both rough and smooth parts.
template <class S>
int iterations(taut::SparsePreconditioner<S>& preconditioner, const Triplets& a, int size) {
  Values x = random_values(size, 1);
  for (int i = 0; i < size; ++i) x[i] = 0.1 * x[i] + 1 + std::cos(19.0 * i / size);
  return iterations_to_solve(a, x, 1e-6, [&](const Values& b) { return applied(preconditioner, b); });
}

template <class S>
void check_multigrid_converges() {
  const auto check = [](const std::string& name, Diffusion problem, int allowed) {
    for (const int side : {13, 64}) {
      problem.side = side;
      const auto matrix = [&](double gamma) {
        problem.gamma = gamma;
        return badly_scaled(problem.triplets(), problem.size());
      };
      // As in a solve, the grids are chosen at a tiny first step.
      const auto preconditioner = taut::multigrid(square<S>(problem.size(), matrix(1e-12)));
      for (const double gamma : {1e-9, 1.0, 1e5}) {
        INFO(name, ", side ", side, ", gamma ", gamma);
        const Triplets a = matrix(gamma);
        preconditioner->update(square<S>(problem.size(), a));
        CHECK(iterations(*preconditioner, a, problem.size()) <= allowed);
      }
    }
  };
  const auto layers = [](double, double, bool across) { return across ? 1 : 1e-3; };
  const auto islands = [](double x, double y, bool) {
    return std::sin(13 * x) * std::sin(9 * y) > 0.2 ? 1e5 : 1;
  };
  check("periodic", {}, 10);
  check("mirror", {.edge = Edge::mirror}, 10);
  check("zero", {.edge = Edge::zero}, 10);
  check("algebraic", {.edge = Edge::algebraic}, 10);
  check("two species", {.species = 2, .reaction = 0.01}, 10);
  check("far apart", {.species = 2, .interleaved = false, .reaction = 1e3}, 10);
  check("some at rest", {.species = 3, .interleaved = false, .reaction = 1e3, .moving = 2}, 10);
  check("layers", {.conductivity = layers}, 15);
  check("islands", {.edge = Edge::zero, .conductivity = islands}, 15);
  check("breeze", {.edge = Edge::zero, .wind = 0.3}, 15);
  check("gale", {.edge = Edge::zero, .wind = 20}, 35);
}

}  // namespace sparse_test
