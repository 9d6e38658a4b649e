// Each form of model over ranks. All have a wave for their solution, which decays at a known rate.
#include "ring.hpp"

namespace ring {
namespace {

using Span = std::span<const double>;
constexpr double stiffness = 20;

/// Finite elements, whose mass matrix reaches the ghosts, written as a whole and with scratch space.
struct Elements : Arc {
  int scratch = size;
  void initial(auto /*p*/, auto u) const {
    const Values start = wave();
    for (int i = 0; i < size; ++i) u[i] = start[i];
  }
  void rhs(auto /*t*/, auto u, auto /*p*/, auto du, auto work) const {
    for (int i = 0; i < du.size(); ++i) work[i] = bend(i, u);
    for (int i = 0; i < du.size(); ++i) du[i] = stiffness * work[i];
  }
  void mass(auto /*t*/, auto v, auto /*p*/, auto out) const {
    for (int i = 0; i < out.size(); ++i) out[i] = v[i] + bend(i, v) / 6;
  }
};

/// The same as a residual, which reads the ghosts of y' too.
struct Implicit : Arc {
  auto residual_row(int i, auto /*t*/, auto u, auto du, auto /*p*/) const {
    return du[i] + bend(i, du) / 6 - stiffness * bend(i, u);
  }
};

/// Every other point is algebraic, and lies on the wave through its neighbours. When a rank's first point has
/// fallen to `level`, the differential ones are doubled. An unsolvable ring has one constraint, at its end.
struct Constrained : Arc {
  bool solvable = true;
  int events = 0;
  double level = 0;
  bool algebraic(int i) const { return solvable ? (first + i) % 2 == 1 : first + i == total - 1; }
  auto event_row(int /*k*/, auto /*t*/, auto u, auto /*p*/) const { return u[0] - level; }
  taut::Action on_event(int /*k*/, double /*t*/, taut::View<double> u, taut::View<double> /*p*/) const {
    for (int i = 0; i < size; ++i) u[i] *= algebraic(i) ? 1 : 2;
    return taut::resume;
  }
  auto row(int i, auto /*t*/, auto u, auto /*p*/) const {
    if (!solvable && algebraic(i)) return u[i] * u[i] + 1;
    return algebraic(i) ? bend(i, u) + eigenvalue() * u[i] : stiffness * bend(i, u);
  }
  auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const { return algebraic(i) ? 0 * v[i] : v[i]; }
};

struct Legacy : Arc {
  void rhs(double /*t*/, Span u, Span /*p*/, std::span<double> du) const {
    if (std::ssize(u) != size + 2 * reach || std::ssize(du) != size)
      throw std::length_error("a span is amiss");
    for (int i = 0; i < size; ++i) du[i] = stiffness * bend(i, u);
  }
};

struct Assisted : Legacy {
  void jacobian(double /*t*/, Span /*u*/, Span /*p*/, taut::Jacobian entry) const {
    for (int i = 0; i < size; ++i) {
      entry(i, i) -= 2 * stiffness;
      entry(i, before(i)) += stiffness;
      entry(i, after(i)) += stiffness;
    }
  }
  double precondition_row(int i, double /*t*/, auto /*u*/, auto /*p*/, double gamma, auto r) const {
    return r[i] / (1 + 2 * gamma * stiffness);
  }
};

template <class M>
taut::Stats check_decay(const M& model, const Values& start, double slowing, taut::Method method = taut::bdf,
                        taut::LinearOptions linear = {}) {
  const auto s = taut::mpi::solve(MPI_COMM_WORLD, taut::Problem(model, start, {0, 1}), method,
                                  {.atol = 1e-8, .save_at = {0, 1}, .linear = linear});
  Values exact = model.wave();
  CHECK(distance(s.state(0), exact) < 1e-7);
  for (double& u : exact) u *= std::exp(-stiffness * model.eigenvalue() / slowing);
  CHECK(distance(s.state(1), exact) < 1e-5);
  CHECK(same_on_all(s));
  return s.stats;
}

TEST_CASE("a mass matrix and a residual reach across ranks") {
  for (const Arc& part : arcs(20)) {
    const double mass = 1 - part.eigenvalue() / 6;
    for (const taut::Method method : {taut::Method::bdf, taut::Method::rodas5p})
      check_decay(Elements{part}, Values(part.size), mass, method);
    check_decay(Implicit{part}, part.wave(), mass);
    check_decay(Implicit{part}, part.wave(), mass, taut::radau5, {.products = taut::Products::matrix_free});
  }
}

TEST_CASE("a DAE is made consistent across ranks") {
  for (const Arc& part : arcs(22)) {
    const Constrained model{part};
    Values guess = part.wave();
    for (int i = 0; i < part.size; ++i) guess[i] += model.algebraic(i) ? 3 : 0;
    for (const taut::Method method : {taut::Method::bdf, taut::Method::radau5, taut::Method::rodas5p})
      check_decay(model, guess, 1, method);
  }
}

TEST_CASE("an event on one rank resets a DAE on all, which is made consistent again") {
  for (const Arc& part : arcs(22)) {
    const Values start = part.wave();
    const Constrained model{part, true, part.owns(21) ? 1 : 0, start.empty() ? 0 : start[0] / 2};
    const double half_life = std::log(2) / (stiffness * part.eigenvalue());
    const auto s = taut::mpi::solve(MPI_COMM_WORLD, taut::Problem(model, start, {0, 2.5 * half_life}),
                                    {.rtol = 1e-8, .save_at = {2.5 * half_life}});
    Values times;
    for (const taut::Event& event : s.events) times.push_back(event.t / half_life);
    CHECK(distance(Values{1, 2}, times) < 1e-6);
    CHECK(times.size() == 2);
    Values exact = start;
    for (double& u : exact) u *= std::sqrt(0.5);
    CHECK(distance(s.state(0), exact) < 1e-6);
    CHECK(same_on_all(s));
  }
}

TEST_CASE("a constraint that one rank cannot meet is named on all") {
  const Arc part = arc(22);
  const std::string message = message_of<taut::SolveError>([&] {
    taut::mpi::solve(MPI_COMM_WORLD, taut::Problem(Constrained{part, false}, part.wave(), {0, 1}));
  });
  CHECK(has(message, "the constraint in row 21 cannot be met"));
}

TEST_CASE("a model of plain doubles gets differences, or its own Jacobian and preconditioner") {
  using enum taut::Preconditioner;
  for (const Arc& part : arcs(20)) {
    CHECK(check_decay(Legacy{part}, part.wave(), 1).jacobians > 0);
    CHECK(check_decay(Legacy{part}, part.wave(), 1, taut::bdf, {.preconditioner = none}).jacobians == 0);
    CHECK(check_decay(Assisted{{part}}, part.wave(), 1).preconditioner == user);
    // A Rosenbrock method has no iteration to make up for entries that a Jacobian lacks.
    check_decay(Assisted{{part}}, part.wave(), 1, taut::rodas5p, {.preconditioner = ilu});
  }
}

}  // namespace
}  // namespace ring
