#include "solves.hpp"

#include "chebyshev_suite.hpp"

namespace {

using taut::LinearSolver, taut::Preconditioner;

/// Each component is tied to its mirror image, by a coupling that is hidden at the start. The last is a
/// clock.
struct Mirror {
  enum Hiding { time_test, state_test, maximum, zero_factor };
  Hiding hiding;
  int size = 201;

  void rhs(auto t, auto y, auto /*p*/, auto dy) const {
    const int n = size - 1;
    for (int i = 0; i < n; ++i) {
      const auto pull = 1e6 * (y[n - 1 - i] - y[i]);
      dy[i] = -y[i];
      if (hiding == time_test && t > 1) dy[i] += (t - 1) * pull;
      if (hiding == state_test && y[n] > 1) dy[i] += (y[n] - 1) * pull;
      if (hiding == maximum) dy[i] += fmax(t - 1, 0) * pull;
      if (hiding == zero_factor) dy[i] += y[n] * pull;
    }
    dy[n] = 1;
  }
};

struct LegacyMirror {
  Mirror mirror;
  int size = mirror.size;
  void rhs(double t, ring::In y, ring::In p, std::span<double> dy) const { mirror.rhs(t, y, p, dy); }
};

struct FixedMirror {
  static constexpr int size = 10;
  TAUT_FN void rhs(auto t, auto y, auto /*p*/, auto dy) const {
    for (int i = 0; i < size; ++i) dy[i] = t > 1 ? 1e6 * (t - 1) * (y[size - 1 - i] - y[i]) - y[i] : -y[i];
  }
};

template <class M, class Method>
void check_mirror(const M& model, Method method) {
  std::vector<double> y0(model.size);
  for (int i = 0; i < 200; ++i) y0[i] = i / 199.0;
  const taut::Problem problem(model, y0, {0, 2});
  const auto sparse = taut::solve(problem, method, {.save_at = {2}});
  const auto dense = taut::solve(problem, method, {.save_at = {2}, .linear = {LinearSolver::dense}});
  double error = 0;
  for (int i = 0; i < 200; ++i) error = taut::Larger{}(error, std::fabs(sparse.y(0, i) - 0.0676676416));
  CHECK(error < 5e-6);
  CHECK(sparse.stats.linear_solver != LinearSolver::dense);
  CHECK(sparse.stats.steps < 1.2 * dense.stats.steps);
}

}  // namespace

TEST_CASE("H19: a pattern that y0 hides") {
  for (const auto hiding : {Mirror::time_test, Mirror::state_test, Mirror::maximum, Mirror::zero_factor}) {
    INFO("hiding ", static_cast<int>(hiding));
    check_mirror(Mirror{hiding}, taut::bdf);
    check_mirror(Mirror{hiding}, taut::rodas5p);
    check_mirror(LegacyMirror{{hiding}}, taut::bdf);
  }
}

TEST_CASE("H19: the same with a size fixed at compile time") {
  std::vector<double> y0(FixedMirror::size);
  for (int i = 0; i < FixedMirror::size; ++i) y0[i] = i / 9.0;
  const taut::Problem problem(FixedMirror{}, y0, {0, 2});
  const auto s = taut::solve(problem, taut::bdf, {.save_at = {2}});
  const auto dense = taut::solve(problem, taut::bdf, {.save_at = {2}, .linear = {LinearSolver::dense}});
  for (int i = 0; i < FixedMirror::size; ++i) CHECK(std::fabs(s.y(0, i) - 0.0676676416) < 5e-6);
  CHECK(s.stats.steps < 1.2 * dense.stats.steps);
}

// The device's test has the full 255 x 255 points.
TEST_CASE("H20: Krylov methods are as accurate as a direct solver") {
  const Heat heat{63};
  for (const auto exact : {&Heat::two_modes, &Heat::many_modes}) {
    const auto error = [&](const taut::LinearOptions& linear) {
      return final_error(heat, (heat.*exact)(0), (heat.*exact)(0.05), linear, taut::cpu);
    };
    const double direct = error({LinearSolver::sparse});
    CHECK(direct < 1e-5);
    CHECK(error({}) < 3 * direct);
    CHECK(error(by_chebyshev) < 3 * direct);
    for (const auto preconditioner : {Preconditioner::none, Preconditioner::block_jacobi, Preconditioner::ilu,
                                      Preconditioner::multigrid}) {
      INFO("preconditioner ", static_cast<int>(preconditioner));
      CHECK(error({.preconditioner = preconditioner}) < 3 * direct);
    }
  }
}

TEST_CASE("the default is as accurate as a direct solver where algebraic rows are elliptic") {
  const Heat heat{47};
  std::vector<double> guess = heat.many_modes(0);
  guess.resize(2 * guess.size());
  const double direct =
      final_error(HeatDae{heat}, guess, heat.many_modes(0.05), {LinearSolver::sparse}, taut::cpu);
  CHECK(direct < 1e-5);
  CHECK(final_error(HeatDae{heat}, guess, heat.many_modes(0.05), {}, taut::cpu) < 3 * direct);
}

TEST_CASE("a grid keeps block Jacobi while its steps are short, and no longer") {
  const Heat heat{40};
  const auto preconditioner_at = [&](double end) {
    const auto s = taut::solve(taut::Problem(heat, heat.many_modes(0), {0, end}), {.save_at = {end}});
    const std::vector<double> exact = heat.many_modes(end);
    double error = 0;
    for (int i = 0; i < heat.size; ++i) error = taut::Larger{}(error, std::fabs(s.y(0, i) - exact[i]));
    CHECK(error < 1e-5);
    return s.stats.preconditioner;
  };
  CHECK(preconditioner_at(1e-3) == Preconditioner::block_jacobi);
  CHECK(preconditioner_at(10) != Preconditioner::block_jacobi);
}

TEST_CASE("every choice of solver solves an ODE and a DAE") {
  check_solves_with_every_choice(taut::cpu, false);
}

TEST_CASE("Chebyshev's iteration takes over on diffusion") {
  check_chebyshev_takes_diffusion(by_chebyshev, taut::cpu);
}
TEST_CASE("Chebyshev's iteration does no harm on any spectrum") {
  check_chebyshev_on_any_spectrum(taut::cpu);
}
TEST_CASE("a copy made under Chebyshev's iteration gives the same bits") {
  check_chebyshev_copies(taut::cpu);
}
