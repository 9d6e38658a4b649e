// Presents a taut model to SUNDIALS. A grid runs as nested loops, as SUNDIALS' users write it.
#pragma once

#include <peers/derivatives.hpp>
#include <peers/sundials.hpp>

#include <algorithm>
#include <array>
#include <set>

namespace peers {

template <class M>
class SmallEquations final : public Equations {
 public:
  SmallEquations(const M& model, int parameters) : model_(model), parameters_(parameters) {
    size = n;
    events = taut::events_of(model);
    implicit = taut::HasMass<M>;
    if constexpr (taut::HasMass<M>) {
      // Every standard model's mass matrix is constant.
      for (int j = 0; j < n; ++j) {
        double unit[n] = {};
        double column[n];
        unit[j] = 1;
        model.mass(0.0, unit, Numbers{}, column);
        for (int i = 0; i < n; ++i) {
          if (column[i] != 0) mass_.emplace_back(i + n * j, column[i]);
        }
      }
    }
  }

  void evaluate(const Point& at, const double* yp, double* __restrict out) const override {
    const Numbers y(at.y, n);
    if constexpr (ByRows<M>) {
      for (int i = 0; i < n; ++i) out[i] = model_.row(i, at.t, y, p(at));
    } else {
      model_.rhs(at.t, y, p(at), out);
    }
    if constexpr (taut::HasMass<M>) {
      double inertia[n];
      model_.mass(at.t, yp, p(at), inertia);
      for (int i = 0; i < n; ++i) out[i] = inertia[i] - out[i];
    }
  }

  void event(const Point& at, double* g) const override {
    if constexpr (taut::static_events<M>() > 0) model_.event(at.t, at.y, p(at), g);
  }

  bool react(int k, const Point& at, double* y) const override {
    if constexpr (requires { model_.on_event(k, at.t, y, p(at)); }) {
      std::array<double, n> before;
      std::copy_n(y, n, before.begin());
      model_.on_event(k, at.t, y, p(at));
      return !std::equal(before.begin(), before.end(), y);
    }
    return false;
  }

  void dense(const Point& at, double* __restrict matrix) const override {
    for_each_partial(model_, at.t, at.y, p(at), [matrix](int i, int j, double value) {
      matrix[i + n * j] = taut::HasMass<M> ? -value : value;
    });
    for (const auto& [place, value] : mass_) matrix[place] += at.cj * value;
  }

 private:
  static constexpr int n = M::size;
  Numbers p(const Point& at) const { return {at.p, parameters_}; }

  M model_;
  int parameters_;
  std::vector<std::pair<int, double>> mass_;
};

template <OnGrid M>
class GridEquations final : public Equations {
 public:
  GridEquations(const M& model, const std::vector<double>& p)
      : model_(model), parameters_(static_cast<int>(p.size())) {
    size = model.size;
    implicit = taut::HasMass<M>;
    species = M::species;
    for (int i = 0; i < size; ++i) {
      std::set<int> read{i};
      model.row(i, 0.0, Recorder{&read}, Numbers(p.data(), parameters_));
      pattern.columns.insert(pattern.columns.end(), read.begin(), read.end());
      pattern.starts.push_back(static_cast<int>(pattern.columns.size()));
      half_bandwidth = std::max({half_bandwidth, i - *read.begin(), *read.rbegin() - i});
      if constexpr (taut::HasMass<M>) differential.push_back(model.differential(model.site(i)) ? 1 : 0);
    }
  }

  void evaluate(const Point& at, const double* yp, double* out) const override {
    const Numbers y(at.y, size);
    sweep(out, yp, 1, [t = at.t, y, q = p(at)](const M& model, Site s) { return model.rate(s, t, y, q); });
  }

  void product(const Point& at, const double* v, double* out) const override {
    sweep(out, v, at.cj, [t = at.t, y = at.y, v, q = p(at)](const M& model, Site s) {
      return directional(model, s, t, y, v, q);
    });
  }

  void entries(const Point& at, const Pattern& where, double* __restrict values) const override {
    const double t = at.t;
    for (int i = 0; i < size; ++i) {
      for (int k = where.starts[i]; k < where.starts[i + 1]; ++k) {
        const int j = where.columns[k];
        const double value = partial(model_, i, j, t, at.y, p(at));
        values[k] = taut::HasMass<M> ? (i == j ? at.cj * differential[i] : 0) - value : value;
      }
    }
  }

 private:
  using Site = taut::problems::Site;

  /// A state that notes which components are read.
  struct Recorder {
    using value_type = double;
    std::set<int>* read;
    double operator[](int j) const {
      read->insert(j);
      return 1;
    }
  };

  Numbers p(const Point& at) const { return {at.p, parameters_}; }

  /// out = rate, or scale M v - rate.
  template <class Rate>
  __attribute__((flatten)) void sweep(double* __restrict out, const double* v, double scale,
                                      Rate rate) const {
    const M model = model_;
    const auto visit = [&](int x, int y) {
      TAUT_UNROLL
      for (int k = 0; k < M::species; ++k) {
        const Site s{k + M::species * (x + model.points * y), k, x, y};
        if constexpr (taut::HasMass<M>) {
          out[s.index] = (model.differential(s) ? scale * v[s.index] : 0) - rate(model, s);
        } else {
          out[s.index] = rate(model, s);
        }
      }
    };
    // With the edges peeled off, the inner loop has no branch and is vectorized.
    for (int y = 0; y < model.points; ++y) {
      visit(0, y);
      for (int x = 1; x < model.points - 1; ++x) visit(x, y);
      visit(model.points - 1, y);
    }
  }

  M model_;
  int parameters_;
};

template <class M>
std::unique_ptr<Equations> equations(const taut::Problem<M>& problem) {
  if constexpr (OnGrid<M>) {
    return std::make_unique<GridEquations<M>>(problem.model, problem.p);
  } else {
    return std::make_unique<SmallEquations<M>>(problem.model, static_cast<int>(problem.p.size()));
  }
}

}  // namespace peers
