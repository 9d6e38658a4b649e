#include <taut/linalg/error.hpp>
#include <taut/linalg/host_space.hpp>
#include <taut/solver/newton/pattern.hpp>

#include <numeric>
#include <set>

#include "fixture.hpp"

namespace {

using Host = Fixture<taut::HostSpace>;
using taut::LinearSolver;
using taut::SparsePattern;
using Vector = std::vector<double>;

SparsePattern random_pattern(int size, int per_row, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<SparsePattern::Position> positions;
  for (int k = 0; k < size * per_row; ++k) {
    positions.push_back({static_cast<int>(generator() % size), static_cast<int>(generator() % size)});
  }
  return {size, size, positions};
}

template <class Y>
auto sum_of_sines(const SparsePattern& pattern, int i, const Y& y) {
  taut::Scalar<Y> sum = 1;
  for (const int j : pattern.row(i)) sum += sin(y[j]) * y[j];
  return sum;
}

/// A linear model, so that (I - gamma J) x can be had from the model itself.
template <class M>
double linear_error(Host& system, const M& model, double t, double gamma) {
  const Vector expected = random_vector(model.size, 3);
  Vector b(model.size);
  for (int i = 0; i < model.size; ++i) b[i] = expected[i] - gamma * model.f(i, t, expected);
  system.linearize(t, random_vector(model.size, 2));
  REQUIRE(system.newton->factor(gamma, system.stats));
  const Vector x = system.solve(b);
  REQUIRE(!x.empty());
  return largest_difference(x, expected);
}

template <class Equations>
struct ByRows : Equations {
  auto row(int i, auto t, auto y, auto /*p*/) const { return this->f(i, t, y); }
};

template <class Equations>
struct Whole : Equations {
  void rhs(auto t, auto y, auto /*p*/, auto dy) const {
    for (int i = 0; i < this->size; ++i) dy[i] = this->f(i, t, y);
  }
};

template <class Equations>
struct Legacy : Equations {
  void rhs(double t, ring::In y, ring::In /*p*/, std::span<double> dy) const {
    for (int i = 0; i < this->size; ++i) dy[i] = this->f(i, t, y);
  }
};

/// A dense first row and a dense first column.
struct Arrow {
  int size;
  long long* terms;
  auto f(int i, auto /*t*/, const auto& y) const {
    taut::Scalar<decltype(y)> sum = y[0] - 2 * y[i];
    for (int j = 0; i == 0 && j < size; ++j, ++*terms) sum -= y[j] / (j + 1);
    return sum;
  }
};

/// After t = 1, each component is tied to its mirror image; after t = 2, to all the others.
struct Hidden {
  int size;
  auto f(int i, auto t, const auto& y) const {
    taut::Scalar<decltype(y)> sum = -y[i];
    if (t > 1) sum += 100 * (y[size - 1 - i] - y[i]);
    for (int j = 0; t > 2 && j < size; ++j) sum -= y[j];
    return sum;
  }
};

struct HiddenWithJacobian : Legacy<Hidden> {
  void jacobian(double t, ring::In /*y*/, ring::In /*p*/, taut::Jacobian matrix) const {
    for (int i = 0; i < size; ++i) {
      matrix(i, i) -= t > 1 ? 101 : 1;
      if (t > 1) matrix(i, size - 1 - i) += 100;
      for (int j = 0; t > 2 && j < size; ++j) matrix(i, j) -= 1;
    }
  }
};

/// Every row depends on every variable, yet a call costs only one sum.
struct MeanField {
  int size;
  double spread;
  double rate(int i) const { return std::pow(spread, 1.0 * i / size); }
  void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    taut::Scalar<decltype(y)> sum = 0;
    for (int j = 0; j < size; ++j) sum += y[j];
    for (int i = 0; i < size; ++i) dy[i] = -sum / size - rate(i) * y[i];
  }
  double f(int i, double /*t*/, const Vector& y) const {
    return -std::reduce(y.begin(), y.end()) / size - rate(i) * y[i];
  }
};

struct HiddenMass {
  int size;
  static auto row(int i, auto /*t*/, auto y, auto /*p*/) { return -y[i]; }
  auto mass_row(int i, auto t, auto v, auto /*p*/) const { return t > 1 ? 2 * v[i] + v[size - 1 - i] : v[i]; }
};

struct Undefined {
  int size;
  static auto row(int i, auto /*t*/, auto y, auto /*p*/) { return 1 / (1 + 1 / y[i]); }
};

struct OutOfBounds : ring::Rows {
  void jacobian(auto /*t*/, auto /*y*/, auto /*p*/, auto matrix) const { matrix(0, size) = 1; }
};

}  // namespace

TEST_CASE("tracing and probing find exactly the pattern, and colours never meet in a row") {
  for (unsigned seed = 0; seed < 20; ++seed) {
    const int size = 1 + static_cast<int>(seed * seed * 37 % 500);
    const SparsePattern pattern = random_pattern(size, 1 + static_cast<int>(seed % 5), seed);
    const Vector y = random_vector(size, seed);
    const auto traced =
        taut::newton::trace_pattern(size, 1'000'000, true, [&](auto rows, taut::ad::Tape& tape) {
          for (const int i : rows)
            tape.add_row(sum_of_sines(pattern, i, taut::ad::Traced{y.data(), &tape, size}));
        });
    CHECK(traced == pattern);

    const auto probed = taut::newton::probe_pattern(size, 1'000'000, [&](Vector point) {
      for (int j = 0; j < size; ++j) point[j] = y[j] + 1e-5 * point[j];
      Vector out(size);
      for (int i = 0; i < size; ++i) out[i] = sum_of_sines(pattern, i, point);
      return out;
    });
    CHECK(probed == pattern);

    const taut::newton::Colouring colouring = taut::newton::colour_columns(pattern);
    std::set<std::pair<int, int>> rows_and_colours;
    for (const auto& [i, j] : colouring.positions) rows_and_colours.emplace(i, colouring.colours[j]);
    CHECK(std::ssize(rows_and_colours) == pattern.nonzeros());
  }
}

TEST_CASE("probing a large sparse model takes few calls") {
  Host system(ring::Legacy{{8000}}, {LinearSolver::sparse});
  CHECK(system.ring_error(false, 0, 0.1) < 1e-5);
  CHECK(system.stats.rhs_calls < 150);
}

TEST_CASE_TEMPLATE("a dense row and a dense column cost no more than their entries", M, ByRows<Arrow>,
                   Whole<Arrow>) {
  long long terms = 0;
  const M model{{20'000, &terms}};
  Host system(model, {LinearSolver::sparse});
  CHECK(linear_error(system, model, 0, 0.5) < 1e-10);
  CHECK(linear_error(system, model, 0, 0.7) < 1e-10);
  CHECK(terms < 20 * model.size);
}

TEST_CASE_TEMPLATE("a pattern widens when hidden entries appear", M, ByRows<Hidden>, Whole<Hidden>,
                   Legacy<Hidden>, HiddenWithJacobian) {
  M model{};
  model.size = 150;
  for (const LinearSolver solver : {LinearSolver::automatic, LinearSolver::band, LinearSolver::sparse}) {
    Host system(model, {solver});
    for (const double t : {0.0, 1.5, 0.5, 2.5}) {
      INFO("t = ", t);
      CHECK(linear_error(system, model, t, 1) < (taut::Differentiable<M> ? 1e-11 : 1e-3));
      if (solver == LinearSolver::automatic)
        CHECK((system.stats.linear_solver == LinearSolver::dense) == (t > 2));
    }
  }
}

TEST_CASE("a dense model is factored only if iterating on it is slow") {
  for (const double spread : {2.0, 1e6}) {
    const MeanField model{400, spread};
    Host system(model, {});
    CHECK(linear_error(system, model, 0, 1) < 4e-9);
    CHECK(system.stats.linear_solver == (spread < 10 ? LinearSolver::bicgstab : LinearSolver::dense));
  }
}

TEST_CASE("the pattern of a mass matrix widens too") {
  Host system(HiddenMass{100}, {LinearSolver::sparse});
  for (const double t : {0.0, 2.0}) {
    system.linearize(t, Vector(100, 1));
    REQUIRE(system.newton->factor(1, system.stats));
    CHECK(largest_difference(system.solve(Vector(100, 4)), Vector(100, t > 1 ? 1 : 2)) < 1e-14);
  }
}

TEST_CASE("a derivative that is not finite counts as zero") {
  for (const LinearSolver solver : {LinearSolver::dense, LinearSolver::sparse, LinearSolver::gmres}) {
    Host system(Undefined{4}, {solver});
    system.linearize(0, {0, 1, 0, 1});
    REQUIRE(system.newton->factor(2, system.stats));
    CHECK(largest_difference(system.solve({1, 1, 1, 1}), {1, 2, 1, 2}) < 1e-12);
  }
}

TEST_CASE("options and Jacobians that cannot work are refused") {
  using taut::Preconditioner;
  const auto run = [](const auto& model, taut::LinearOptions options) {
    Host(model, options).ring_error(false, 0, 1);
  };
  const ring::Rows model{{50}};
  CHECK_THROWS_AS(run(model, {LinearSolver::unrolled}), taut::InputError);
  CHECK_THROWS_AS(run(model, {LinearSolver::none}), taut::InputError);
  CHECK_THROWS_AS(run(model, {LinearSolver::band, Preconditioner::ilu}), taut::InputError);
  CHECK_THROWS_AS(run(model, {.solver = LinearSolver::dense, .products = taut::Products::matrix_free}),
                  taut::InputError);
  CHECK_THROWS_AS(run(model, {.preconditioner = Preconditioner::user}), taut::InputError);
  CHECK_THROWS_AS(run(ring::Rows{{50'000}}, {LinearSolver::dense}), taut::InputError);
  for (const LinearSolver solver : {LinearSolver::dense, LinearSolver::sparse}) {
    CHECK_THROWS_WITH_AS(run(OutOfBounds{model}, {solver}),
                         "the model's jacobian wrote to J(0, 50); keep both indices between 0 and 49",
                         taut::InputError);
  }
}
