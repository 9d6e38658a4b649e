#include <solver/ways.hpp>

#include <array>
#include <numbers>

using ways::last;
using ways::mentions;

namespace {

/// M = diag(1, 0)
struct SemiExplicit {
  static constexpr int size = 2;
  TAUT_FN auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const { return i == 0 ? v[0] : 0; }
};

enum class Constraint { saturating, no_root, flat_at_zero, diode, hidden_rate, empty };

/// x' = -x, with a constraint that is hard to start.
struct Start : SemiExplicit {
  Constraint kind;
  TAUT_FN void rhs(auto /*t*/, auto y, auto /*p*/, auto dy) const {
    dy[0] = kind == Constraint::hidden_rate ? -y[1] : -y[0];
    switch (kind) {
      case Constraint::saturating: dy[1] = tanh(y[1] - y[0]); break;
      case Constraint::no_root: dy[1] = y[1] * y[1] + 1; break;
      case Constraint::flat_at_zero: dy[1] = y[1] * y[1] - y[0] * y[0]; break;
      case Constraint::diode: dy[1] = exp((y[1] - y[0]) / 0.026) - 1; break;
      case Constraint::hidden_rate: dy[1] = y[1] - 1e12 * y[0]; break;
      case Constraint::empty: dy[1] = 0 * y[1]; break;
    }
  }
};

struct Refilled : Start {
  static constexpr int events = 1;
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g) const { g[0] = y[0] - 0.5; }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto y, auto /*p*/) const {
    y[0] = 1;
    return taut::resume;
  }
};

struct Coupled {
  static constexpr int size = 2;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = -p[0] * y[0];
    dy[1] = -3 * p[0] * y[1];
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto p, auto out) const {
    out[0] = p[0] * (v[0] + v[1]);
    out[1] = 2 * out[0];
  }
};

/// x' = 1 and z = sin 5t. With p0, each event on z also kicks x.
struct Wave : SemiExplicit {
  TAUT_FN auto row(int i, auto t, auto y, auto /*p*/) const { return i == 0 ? 1 : y[1] - sin(5 * t); }
};

struct WatchedWave : Wave {
  int events = 1;
  TAUT_FN void event(auto /*t*/, auto y, auto /*p*/, auto g) const { g[0] = y[1] - 0.5; }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto y, auto p) const {
    y[0] += p[0];
    return taut::resume;
  }
};

struct Pendulums {
  int size;
  TAUT_FN auto row(int i, auto /*t*/, auto y, auto /*p*/) const {
    const int k = i - i % 5;
    if (i - k < 2) return +y[i + 2];
    if (i - k < 4) return -y[k + 4] * y[i - 2] - (i - k - 2);
    return y[k] * y[k] + y[k + 1] * y[k + 1] - 1;
  }
  TAUT_FN auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const { return i % 5 < 4 ? v[i] : 0; }
};

struct Pendulum {
  static constexpr int size = 5;
  TAUT_FN auto row(int i, auto t, auto y, auto p) const { return Pendulums{5}.row(i, t, y, p); }
  TAUT_FN auto mass_row(int i, auto t, auto v, auto p) const { return Pendulums{5}.mass_row(i, t, v, p); }
};

/// x' = z, 0 = x - sin t
struct IndexTwo : SemiExplicit {
  TAUT_FN auto row(int i, auto t, auto y, auto /*p*/) const { return i == 0 ? +y[1] : y[0] - sin(t); }
};

/// Copies of x' = -x with two constraints that rotate. Row r of a copy holds equation order[r].
template <class Size>
struct Rotation : Size {
  std::array<int, 3> order;
  TAUT_FN auto row(int i, auto t, auto y, auto /*p*/) const {
    const int k = i - i % 3;
    if (order[i % 3] == 0) return -y[k];
    return order[i % 3] == 1 ? y[k + 1] * cos(t) - y[k + 2] * sin(t) - y[k]
                             : y[k + 1] * sin(t) + y[k + 2] * cos(t);
  }
  TAUT_FN auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const {
    return order[i % 3] == 0 ? v[i - i % 3] : 0;
  }
};
struct One {
  static constexpr int size = 3;
};
struct Many {
  int size = 600;
};

struct Battery : SemiExplicit {
  int events = 1;
  TAUT_FN auto row(int i, auto t, auto y, auto /*p*/) const {
    const double current = t < 1 ? 0 : 1;
    return i == 0 ? -current : y[1] - (y[0] - 0.5 * current);
  }
  TAUT_FN void event(auto /*t*/, auto y, auto p, auto g) const { g[0] = y[1] - p[0]; }
};

/// (1 + t) x' = -z, 0 = z - x
struct Growing {
  static constexpr int size = 2;
  TAUT_FN auto row(int i, auto /*t*/, auto y, auto /*p*/) const { return i == 0 ? -y[1] : y[1] - y[0]; }
  TAUT_FN auto mass_row(int i, auto t, auto v, auto /*p*/) const { return i == 0 ? (1 + t) * v[0] : 0; }
};

/// x' = -x, in a form that is not linear in x', and z = x^2.
struct Residual {
  static constexpr int size = 2;
  TAUT_FN void residual(auto /*t*/, auto y, auto yp, auto /*p*/, auto r) const {
    r[0] = sinh(yp[0]) + sinh(y[0]);
    r[1] = y[1] - y[0] * y[0];
  }
};

struct LegacyResidual {
  int size = 2;
  static void residual(double t, std::span<const double> y, std::span<const double> yp,
                       std::span<const double> p, std::span<double> r) {
    Residual{}.residual(t, y, yp, p, r);
  }
};

struct Phasor {
  int size;
  TAUT_FN auto row(int i, auto t, auto y, auto /*p*/) const {
    return i == 0 ? -y[0] : i == 1 ? y[1] * cos(t) - y[2] * sin(t) - y[0] : y[1] * sin(t) + y[2] * cos(t);
  }
  TAUT_FN auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const { return i == 0 ? v[0] : 0; }
};

}  // namespace

TEST_CASE("the algebraic part is found from a poor guess, and the rest is left alone") {
  const std::pair<Constraint, double> guesses[] = {{Constraint::saturating, 4},
                                                   {Constraint::saturating, -9},
                                                   {Constraint::flat_at_zero, 0},
                                                   {Constraint::diode, 5},
                                                   {Constraint::diode, 0}};
  for (const auto& [kind, guess] : guesses) {
    CAPTURE(guess);
    FOR_EACH_WAY(way, taut::Problem(Start{{}, kind}, {1, guess}, {0, 1})) {
      const auto s = way.solve({});
      CHECK(s.y(0, 0) == 1);
      CHECK(s.y(0, 1) == doctest::Approx(1).epsilon(1e-9));
      CHECK(way.right(last(s, 1), std::exp(-1.0)));
    }
  }
  FOR_EACH_WAY(way, taut::Problem(Start{{}, Constraint::hidden_rate}, {1, 0}, {0, 1})) {
    const auto s = way.solve({.save_at = {0, 1e-12}});
    CHECK(way.right(s.y(0, 1), 1e12));
    CHECK(way.right(s.y(1, 0), std::exp(-1.0)));
  }
}

TEST_CASE("a reset is made consistent") {
  FOR_EACH_WAY(way, taut::Problem(Refilled{{{}, Constraint::saturating}}, {1, 4}, {0, 1})) {
    const auto s = way.solve({});
    REQUIRE(s.events.size() == 1);
    const auto k = static_cast<std::size_t>(std::ranges::find(s.t, s.events[0].t) - s.t.begin());
    CHECK(s.y(k, 1) == doctest::Approx(1).epsilon(1e-9));
    CHECK(way.right(last(s, 1), 2 / std::numbers::e));
  }
}

TEST_CASE("M y0 is kept when M is not diagonal, at any scale") {
  for (const double scale : {1.0, 1e-12}) {
    FOR_EACH_WAY(way, taut::Problem(Coupled{}, {5, 0}, {0, 1}, {scale})) {
      const auto s = way.solve({});
      CHECK(s.y(0, 0) + s.y(0, 1) == doctest::Approx(5).epsilon(1e-12));
      CHECK(s.y(0, 0) == doctest::Approx(3).epsilon(1e-8));
      CHECK(way.right(last(s, 1), 2 * std::exp(-0.6)));
    }
  }
}

TEST_CASE("a system with no consistent start names its row") {
  for (const double guess : {0.0, 1.0, 3.3}) {
    FOR_EACH_WAY(way, taut::Problem(Start{{}, Constraint::no_root}, {1, guess}, {0, 1})) {
      const auto error = way.failure();
      REQUIRE(error);
      CHECK(error->status() == taut::Status::inconsistent);
      CHECK(mentions(*error, "row 1"));
    }
  }
  FOR_EACH_WAY(way, taut::Problem(Start{{}, Constraint::empty}, {1, 1}, {0, 1})) {
    const auto error = way.failure();
    REQUIRE(error);
    CHECK(mentions(*error, "row 1 cannot determine component 1"));
  }
}

TEST_CASE("algebraic values are as good between steps as at them") {
  std::vector<double> times;
  for (int k = 0; k <= 100; ++k) times.push_back(k / 10.0);
  FOR_EACH_WAY(way, taut::Problem(Wave{}, {0, 0}, {0, 10})) {
    for (const auto& save_at : {times, std::vector{7.3}}) {
      const auto s = way.solve({.save_at = save_at});
      for (std::size_t k = 0; k < s.t.size(); ++k) CHECK(std::abs(s.y(k, 1) - std::sin(5 * s.t[k])) < 2e-5);
    }
  }
  for (const double kick : {0.0, 1.0}) {
    FOR_EACH_WAY(way, taut::Problem(WatchedWave{}, {0, 0}, {0, 10}, {kick})) {
      const auto s = way.solve({});
      REQUIRE(s.events.size() == 16);
      CHECK(way.right(s.events[0].t, std::numbers::pi / 30));
      CHECK(way.right(last(s, 0), 10 + 16 * kick));
    }
  }
}

TEST_CASE("an index above 1 is refused at the start, with its row") {
  const auto check = [](const ways::Way& way, const char* rows) {
    const auto error = way.failure();
    REQUIRE(error);
    CHECK(error->t() == 0);
    CHECK(mentions(*error, "index seems to be above 1"));
    CHECK(mentions(*error, rows));
    CHECK(mentions(*error, "differentiate"));
  };
  FOR_EACH_WAY(way, taut::Problem(Pendulum{}, {1, 0, 0, 0, 0}, {0, 1})) check(way, "row 4;");
  FOR_EACH_WAY(way, taut::Problem(IndexTwo{}, {0, 1}, {0, 1})) check(way, "row 1;");
  std::vector<double> many(1000);
  for (std::size_t i = 0; i < many.size(); i += 5) many[i] = 1;
  FOR_EACH_WAY(way, taut::Problem(Pendulums{1000}, many, {0, 1}), {}) check(way, "rows 4, 9, 14");
}

TEST_CASE("pivots that vanish are replaced, with the rows in any order") {
  std::array order{0, 1, 2};
  const auto check = [](const ways::Way& way) {
    const auto s = way.solve({.save_at = {std::numbers::pi / 2, 4}, .jumps = {std::numbers::pi / 2}});
    CHECK(way.right(s.y(0, 2), -std::exp(-std::numbers::pi / 2)));
    CHECK(way.right(s.y(1, 1), std::exp(-4.0) * std::cos(4.0)));
    CHECK(way.right(s.y(1, s.components() - 1), -std::exp(-4.0) * std::sin(4.0)));
  };
  std::vector<double> many(600);
  for (std::size_t i = 0; i < many.size(); i += 3) many[i] = 1;
  do {
    CAPTURE(order[0] * 10 + order[1]);
    FOR_EACH_WAY(way, taut::Problem(Rotation<One>{{}, order}, {1, 0, 0}, {0, 4})) check(way);
    FOR_EACH_WAY(way, taut::Problem(Rotation<Many>{{}, order}, many, {0, 4}), {taut::rodas5p}) check(way);
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE("a jump moves the algebraic part, and can set off an event") {
  FOR_EACH_WAY(way, taut::Problem(Battery{}, {4, 0}, {0, 3}, {3.7})) {
    const auto s = way.solve({.jumps = {1}});
    REQUIRE(s.events.size() == 1);
    CHECK(s.t.back() == 1);
    CHECK(way.right(last(s, 1), 3.5));
  }
  FOR_EACH_WAY(way, taut::Problem(Battery{}, {4, 0}, {0, 3}, {3}))
  CHECK(way.right(way.solve({.jumps = {1}}).t.back(), 1.5));
}

TEST_CASE("a mass matrix may vary with time, except for a method that would freeze it") {
  const taut::Problem problem(Growing{}, {1, 0}, {0, 3});
  FOR_EACH_WAY(way, problem, ways::newton_methods) CHECK(way.right(last(way.solve({}), 1), 0.25));
  CHECK(ways::refuses([&] { taut::solve(problem, taut::Method::rodas5p); }, "varies with time"));
  CHECK(ways::refuses([&] { taut::solve(problem, taut::tsit5); }, "mass matrix"));
}

TEST_CASE("the fully implicit form needs no guess of y'") {
  const auto check = [](const ways::Way& way) {
    const auto s = way.solve({.save_at = {0, 0.4, 1}});
    CHECK(s.y(0, 0) == 3);
    CHECK(s.y(0, 1) == doctest::Approx(9));
    CHECK(way.right(s.y(1, 1), 9 * std::exp(-0.8)));
    CHECK(way.right(s.y(2, 0), 3 * std::exp(-1.0)));
  };
  FOR_EACH_WAY(way, taut::Problem(Residual{}, {3, 0}, {0, 1}), ways::newton_methods) check(way);
  FOR_EACH_WAY(way, taut::Problem(LegacyResidual{}, {3, 0}, {0, 1}), ways::newton_methods) check(way);
}

TEST_CASE("a knot may fall where an algebraic component crosses zero, and its tolerance shrinks") {
  FOR_EACH_WAY(way, taut::Problem(Phasor{3}, {1, 0, 0}, {0, 4}), ways::newton_methods) {
    for (int k = 0; k < 100; ++k) {
      const double rtol = 3e-6 * std::pow(0.97, k);
      CHECK(way.right(last(way.solve({.rtol = rtol, .knots = {std::numbers::pi / 2}}), 1),
                      std::exp(-4.0) * std::cos(4.0), rtol));
    }
  }
}
