// What an ensemble must do, on any device.
#pragma once

#include <solver/ways.hpp>

#include <algorithm>
#include <numbers>

namespace ensembles {

/// y' = p y^2 + wobble cos(1000 t)
struct Square {
  static constexpr int size = 1;
  TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const {
    dy[0] = p[0] * y[0] * y[0] + p[1] * cos(1000 * t);
  }
};

struct Robertson {
  static constexpr int size = 3;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = -p[0] * y[0] + p[1] * y[1] * y[2];
    dy[2] = 3e7 * y[1] * y[1];
    dy[1] = -dy[0] - dy[2];
  }
};

/// Copies of a DAE whose pivots rotate: x' = -rate x, a = x cos t, b = -x sin t. At x = p0 it stops if p1 is
/// 0, and else is refilled once. A jump adds its index plus one to x.
template <class Size>
struct Patient : Size {
  static constexpr int events = 1;
  static constexpr int outputs = 1;
  taut::Table<double> rate;

  TAUT_FN auto row(int i, auto t, auto y, auto /*p*/) const {
    const int k = i - i % 3;
    if (i == k) return -rate[0] * y[k];
    return i == k + 1 ? y[k + 1] * cos(t) - y[k + 2] * sin(t) - y[k] : y[k + 1] * sin(t) + y[k + 2] * cos(t);
  }
  TAUT_FN auto mass_row(int i, auto /*t*/, auto v, auto /*p*/) const { return i % 3 == 0 ? v[i] : 0; }
  TAUT_FN void event(auto /*t*/, auto y, auto p, auto g) const { g[0] = y[0] - p[0]; }
  TAUT_FN void output(auto /*t*/, auto y, auto /*p*/, auto out) const { out[0] = hypot(y[1], y[2]); }
  TAUT_FN void on_jump(int k, auto /*t*/, auto y, auto /*p*/) const { y[0] += k + 1; }
  TAUT_FN taut::Action on_event(int /*k*/, auto /*t*/, auto y, auto p) const {
    if (p[1] == 0) return taut::stop;
    y[0] = 1;
    p[0] = -1;
    return taut::resume;
  }
};

struct Three {
  static constexpr int size = 3;
};
struct Any {
  int size;
};

/// Every component relaxes to the mean, which decays: a dense Jacobian.
struct Mixing {
  int size;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    taut::Scalar<decltype(y)> mean = 0;
    for (int i = 0; i < size; ++i) mean += y[i] / size;
    for (int i = 0; i < size; ++i) dy[i] = p[0] * (mean - y[i]) - y[i];
  }
};

/// Each component is pulled to sin(t + i), and disturbs the next while it is away.
struct Train {
  static constexpr int size = 12;
  TAUT_FN auto row(int i, auto t, auto y, auto p) const {
    const int before = (i + size - 1) % size;
    return cos(t + i) - p[0] * (y[i] - sin(t + i)) + (y[before] - sin(t + before));
  }
};

/// x' = -x, and two constraints whose diagonal c fades until t = 1 / p, after which they need pivoting.
struct Turn {
  static constexpr int size = 3;
  TAUT_FN void rhs(auto t, auto y, auto p, auto dy) const {
    const auto share = 1 - p[0] * t;
    const auto c = share > 0 ? share * share * share * share : 0 * share;
    dy[0] = -y[0];
    dy[1] = c * y[1] - y[2] - y[0];
    dy[2] = y[1] + c * y[2];
  }
  TAUT_FN void mass(auto /*t*/, auto v, auto /*p*/, auto out) const {
    out[0] = v[0];
    out[1] = out[2] = 0;
  }
};

/// y' = -y times the sum of its parameters, which a jump doubles.
struct ManyRates {
  static constexpr int size = 1;
  TAUT_FN void rhs(auto /*t*/, auto y, auto p, auto dy) const {
    dy[0] = 0;
    for (int j = 0; j < p.size(); ++j) dy[0] -= p[j] * y[0];
  }
  TAUT_FN void on_jump(int /*k*/, auto /*t*/, auto /*y*/, auto p) const {
    for (int j = 0; j < p.size(); ++j) p[j] *= 2;
  }
};

inline doctest::Approx near(double x, double tolerance = 1e-4) {
  return doctest::Approx(x).epsilon(tolerance).scale(1e-4);
}

/// Too long for a GPU thread's registers.
template <class D>
void trains(D device, std::size_t count) {
  std::vector<double> start(Train::size);
  for (int i = 0; i < Train::size; ++i) start[i] = std::sin(i) + 1;
  taut::Ensemble ensemble(taut::Problem(Train{}, start, {0.0, 2.0}, {0.0}), count);
  const auto pull = [](std::size_t m) { return std::pow(10.0, static_cast<double>(m % 7)) + 1; };
  for (std::size_t m = 0; m < count; ++m) ensemble.p(m, 0) = pull(m);
  const std::vector times{0.5, 0.501, 0.502, 2.0};
  const auto result =
      taut::solve(ensemble, taut::rodas5p, {.rtol = 1e-7, .atol = 1e-7, .save_at = times}, device);
  double worst = 0;
  for (std::size_t m = 0; m < count; ++m) {
    REQUIRE(result.ok(m));
    for (std::size_t k = 0; k < times.size(); ++k) {
      const double away = std::exp((1 - pull(m)) * times[k]);
      for (int i = 0; i < Train::size; ++i)
        worst = std::max(worst, std::abs(result.y(m, k, i) - std::sin(times[k] + i) - away));
    }
  }
  CHECK(worst < 1e-6);

  const auto ends = taut::solve(ensemble, taut::rodas5p, {.rtol = 1e-7, .atol = 1e-7}, device);
  for (std::size_t m = 0; m < count; ++m)
    CHECK(std::abs(ends.y(m, 0, 5) - std::sin(7.0) - std::exp(2 * (1 - pull(m)))) < 1e-6);
}

template <class D>
void one_bad_member(D device) {
  taut::Ensemble ensemble(taut::Problem(Square{}, {1.0}, {0, 2}, {-1, 0}), 1000);
  const taut::Options options{.save_at = {0.5, 2}};
  const auto clean = taut::solve(ensemble, options, device);
  ensemble.p(7, 0) = 1;
  ensemble.p(8, 0) = NAN;
  ensemble.y0(9, 0) = NAN;
  ensemble.p(10, 1) = 100;
  const auto r = taut::solve(ensemble, options, device);
  CHECK(r.status(7) == taut::Status::step_too_small);
  CHECK(r.y(7, 0, 0) == near(2));
  CHECK(std::isnan(r.y(7, 1, 0)));
  CHECK(r.last_t(7) == near(1));
  for (const int m : {8, 9}) {
    CHECK(r.status(m) == taut::Status::bad_input);
    CHECK((std::isnan(r.y(m, 0, 0)) && std::isnan(r.y(m, 1, 0))));
  }
  CHECK(r.report(10).steps > 20 * r.report(11).steps);
  CHECK(r.y(11, 1, 0) == near(1.0 / 3));
  CHECK(r.last_y(11, 0) == r.y(11, 1, 0));
  int differing = 0;
  for (std::size_t m = 0; m < r.size(); ++m) {
    differing +=
        r.ok(m) && r.y(m, 1, 0) == clean.y(m, 1, 0) && r.report(m).steps == clean.report(m).steps ? 0 : 1;
  }
  CHECK(differing == 4);
}

/// With nothing due before the end, a small member takes its steps in a loop of their own.
template <class D>
void uninterrupted(D device) {
  taut::Ensemble squares(taut::Problem(Square{}, {1.0}, {0, 2}, {-1, 0}), 40);
  squares.p(1, 0) = 1;
  squares.p(2, 0) = 0;
  squares.p(2, 1) = 100;
  squares.p(3, 0) = 1;
  squares.set_interval(3, {0, -3});
  const auto r = taut::solve(squares, {}, device);
  CHECK(r.y(0, 0, 0) == near(1.0 / 3, 1e-6));
  CHECK(r.status(1) == taut::Status::step_too_small);
  CHECK(r.last_t(1) == near(1));
  CHECK(r.y(2, 0, 0) == near(1 + 0.1 * std::sin(2000.0)));
  CHECK(r.y(3, 0, 0) == near(0.25, 1e-6));
  const auto limited = taut::solve(squares, {.max_steps = 50}, device);
  CHECK((limited.status(2) == taut::Status::too_many_steps && limited.report(2).steps == 50));
  CHECK(limited.last_y(2, 0) == near(1 + 0.1 * std::sin(1000 * limited.last_t(2))));
  CHECK(limited.y(39, 0, 0) == r.y(0, 0, 0));

  taut::Ensemble turns(taut::Problem(Turn{}, {1, 0.5, -0.5}, {0, 4}, {0.0}), 40);
  for (std::size_t m = 0; m < turns.size(); ++m) turns.p(m, 0) = 0.02 * static_cast<double>(m);
  const auto turned = taut::solve(turns, taut::rodas5p, {}, device);
  for (std::size_t m = 0; m < turns.size(); ++m) {
    const double c = std::pow(std::max(0.0, 1 - 4 * turns.p(m, 0)), 4);
    CHECK(turned.y(m, 0, 2) == near(-std::exp(-4.0) / (1 + c * c), 1e-5));
  }
}

/// More than a GPU thread keeps in shared memory.
template <class D>
void many_parameters(D device) {
  taut::Ensemble ensemble(taut::Problem(ManyRates{}, {1.0}, {0, 2}, std::vector(100, 0.01)), 40);
  ensemble.p(1, 3) = ensemble.p(2, 63) = ensemble.p(35, 64) = ensemble.p(39, 99) = 0.51;
  const auto r = taut::solve(ensemble, taut::rodas5p, {.jumps = {1}}, device);
  for (const std::size_t m : {0, 3, 38}) CHECK(r.y(m, 0, 0) == near(std::exp(-3.0)));
  for (const std::size_t m : {1, 2, 35, 39}) CHECK(r.y(m, 0, 0) == near(std::exp(-4.5)));
}

template <class D>
void cancelled_early(D device, std::size_t count) {
  const taut::Ensemble ensemble(taut::Problem(Square{}, {1.0}, {0, 2}, {-1, 0}), count);
  std::vector<double> seen;
  const auto watch = [&](double done) {
    seen.push_back(done);
    return done > 0.1 ? taut::stop : taut::resume;
  };
  const auto r = taut::solve(ensemble, {.progress = watch}, device);
  CHECK((seen.front() == 0 && std::ranges::is_sorted(seen) && seen.back() == 1));
  std::size_t solved = 0;
  std::size_t cancelled = 0;
  for (std::size_t m = 0; m < count; ++m) {
    solved += r.status(m) == taut::Status::finished && r.y(m, 0, 0) == near(1.0 / 3);
    cancelled += r.status(m) == taut::Status::cancelled && std::isnan(r.y(m, 0, 0)) && r.last_t(m) == 0 &&
                 r.last_y(m, 0) == 1;
  }
  CHECK((solved > count / 10 && cancelled > 0 && solved + cancelled == count));
}

template <class Real, class Choice, class D>
void robertson(Choice method, D device, std::size_t count) {
  const double rtol = sizeof(Real) == 4 ? 1e-4 : 1e-6;
  taut::Ensemble<Robertson, Real> ensemble(taut::Problem(Robertson{}, {1, 0, 0}, {0, 4e5}, {0.04, 1e4}),
                                           count);
  for (std::size_t m = 1; m + 1 < count; ++m)
    ensemble.p(m, 0) *= Real(1 + 0.001 * static_cast<double>(m % 1000));
  const auto r = taut::solve(ensemble, method,
                             {.rtol = rtol, .atol = {1e-8, 1e-12, 1e-8}, .save_at = {40, 4e5}}, device);
  for (const std::size_t m : {std::size_t{0}, count - 1}) {
    CHECK(r.y(m, 0, 0) == near(0.7158270687194050, 100 * rtol));
    CHECK(r.y(m, 1, 0) == near(4.938274520979815e-03, 100 * rtol));
  }
  std::size_t right = 0;
  for (std::size_t m = 0; m + 1 < count; ++m) right += r.ok(m) && r.y(m, 1, 0) == r.y(m % 1000, 1, 0) ? 1 : 0;
  CHECK(right == count - 1);
  CHECK(r.y(5, 1, 0) < r.y(0, 1, 0));
  CHECK(ways::refuses([&] { taut::solve(ensemble, method, {.rtol = 2 * taut::epsilon<Real>}, device); },
                      "can deliver"));
}

template <class Size, class D>
void own_everything(Size size, D device) {
  std::vector<double> y0(static_cast<std::size_t>(size.size));
  for (std::size_t i = 0; i < y0.size(); i += 3) y0[i] = 1;
  taut::Ensemble ensemble(taut::Problem(Patient<Size>{size, {1.0}}, y0, {0, 4}, {-1, 0}), 9);
  ensemble.set_model(1, {size, {2.0}});
  ensemble.set_interval(2, {0, 2});
  ensemble.set_save_at(3, {0.25, 0.5, 3});
  ensemble.set_jumps(4, {9, 2});
  ensemble.p(5, 0) = ensemble.p(6, 0) = 0.25;
  ensemble.p(6, 1) = 1;
  ensemble.set_save_at(7, {5});
  ensemble.set_interval(8, {2, 4});
  const auto r = taut::solve(ensemble, {.save_at = {1, 4}, .knots = {std::numbers::pi / 2}}, device);

  REQUIRE(r.rows() == 3);
  CHECK(r.y(0, 1, y0.size() - 1) == near(-std::exp(-4.0) * std::sin(4.0)));
  CHECK(r.out(0, 0, 0) == near(std::exp(-1.0)));
  CHECK(std::isnan(r.y(0, 2, 0)));
  CHECK(r.y(1, 0, 0) == near(std::exp(-2.0)));
  CHECK((r.ok(2) && r.last_t(2) == 2 && std::isnan(r.y(2, 1, 0))));
  CHECK(r.last_y(2, 0) == near(std::exp(-2.0)));
  CHECK(r.y(3, 2, 0) == near(std::exp(-3.0)));
  CHECK(r.out(4, 1, 0) == near(std::exp(-4.0) + 2 * std::exp(-2.0)));
  CHECK((r.status(5) == taut::Status::stopped_by_event && r.ok(5) && r.report(5).last_event == 0));
  CHECK(r.last_t(5) == near(std::log(4.0)));
  CHECK(r.last_y(5, 0) == near(0.25));
  CHECK(std::isnan(r.y(5, 1, 0)));
  CHECK(r.y(6, 1, 0) == near(4 * std::exp(-4.0)));
  CHECK(ensemble.p(6, 0) == 0.25);
  CHECK(r.status(7) == taut::Status::bad_input);
  CHECK(std::isnan(r.y(8, 0, 0)));
  CHECK(r.y(8, 1, 0) == near(std::exp(-2.0)));
}

template <class Choice, class D>
void dense_members(int size, Choice method, D device, std::size_t count) {
  std::vector<double> y0(static_cast<std::size_t>(size));
  y0[0] = size;
  taut::Ensemble ensemble(taut::Problem(Mixing{size}, y0, {0, 1}, {1e5}), count);
  ensemble.p(1, 0) = 2;
  const auto r = taut::solve(ensemble, method, {}, device);
  CHECK(r.y(count - 1, 0, 0) == near(std::exp(-1.0)));
  CHECK(r.report(count - 1).steps < 1000);
  CHECK(r.y(1, 0, y0.size() - 1) == near(std::exp(-1.0) - std::exp(-3.0)));
}

}  // namespace ensembles
