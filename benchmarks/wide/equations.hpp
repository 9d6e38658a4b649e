// Presents a model with `partials` to SUNDIALS, for any of its linear solvers.
#pragma once

#include <peers/cvodes.hpp>

namespace wide {

template <class M>
class ByHand final : public peers::Equations {
 public:
  explicit ByHand(const taut::Problem<M>& problem) : model_(problem.model) {
    size = model_.size;
    const Point start{problem.t0, problem.y0.data(), problem.p.data()};
    std::vector<std::set<int>> rows(problem.y0.size());
    partials(start, [&](int i, int j, double /*term*/) { rows[i].insert(j); });
    for (const std::set<int>& row : rows) {
      pattern.columns.insert(pattern.columns.end(), row.begin(), row.end());
      pattern.starts.push_back(static_cast<int>(pattern.columns.size()));
    }
    partials(start, [&, this](int i, int j, double /*term*/) {
      places_.push_back(pattern.starts[i] + std::distance(rows[i].begin(), rows[i].find(j)));
    });
  }

  void evaluate(const Point& at, const double* /*yp*/, double* __restrict out) const override {
    model_.rhs(at.t, peers::Numbers(at.y, size), peers::Numbers(at.p, 1), out);
  }

  void dense(const Point& at, double* __restrict matrix) const override {
    partials(at, [=, n = size](int i, int j, double term) { matrix[i + n * j] += term; });
  }

  /// `where` is the pattern, or else the diagonal.
  void entries(const Point& at, const peers::Pattern& where, double* __restrict values) const override {
    std::fill_n(values, where.columns.size(), 0);
    if (&where != &pattern)
      return partials(at, [=](int i, int j, double term) { values[i] += i == j ? term : 0; });
    auto place = places_.begin();
    partials(at, [&](int /*i*/, int /*j*/, double term) { values[*place++] += term; });
  }

  void product(const Point& at, const double* v, double* __restrict out) const override {
    std::fill_n(out, size, 0);
    partials(at, [=](int i, int j, double term) { out[i] += term * v[j]; });
  }

 private:
  template <class Add>
  TAUT_INLINE void partials(const Point& at, Add add) const {
    model_.partials({at.y, size}, at.p[0], add);
  }

  M model_;
  std::vector<int> places_;  ///< of each term, among the entries
};

template <class M>
std::unique_ptr<peers::Equations> equations(const taut::Problem<M>& problem) {
  if constexpr (taut::static_size<M>() > 0) {
    return peers::equations(problem);
  } else {
    return std::make_unique<ByHand<M>>(problem);
  }
}

/// One run of the model on dual numbers.
template <class M>
peers::RateTangent rate_tangent(const M& model) {
  using Dual = taut::ad::Dual<double>;
  using Moving = taut::ad::Moving<double>;
  return [&model, f = std::vector<Dual>(static_cast<std::size_t>(model.size))](
             const peers::Equations::Point& at, const double* s, double* out) mutable {
    const double one = 1;
    model.rhs(Dual(at.t), Moving{at.y, s, model.size}, Moving{at.p, &one, 1}, f.data());
    std::ranges::transform(f, out, &Dual::slope);
  };
}

}  // namespace wide
