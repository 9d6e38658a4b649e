#pragma once

#include <taut/linalg/dense/lu.hpp>
#include <taut/linalg/dense/qr.hpp>
#include <taut/linalg/dense/svd.hpp>
#include <taut/solver/newton/dense_jacobian.hpp>
#include <taut/solver/newton/stage.hpp>

namespace taut::newton {

template <Space S>
class PivotedLu {
 public:
  explicit PivotedLu(const S& space) : lu_({space.size(), space.size()}, space) {}
  double* matrix() { return lu_.data(); }
  bool factor() {
    lu_.factor(lu_.data());
    return !lu_.singular();
  }
  void solve(double* b) { lu_.solve_in_place(b); }

 private:
  Lu<double, S> lu_;
};

struct EquilibrateRow {
  std::ptrdiff_t size;
  double* matrix;
  double* scales;
  TAUT_HD void operator()(int i) const {
    double largest = 0;
    for (std::ptrdiff_t j = 0; j < size; ++j) largest = std::fmax(largest, std::fabs(matrix[i + j * size]));
    scales[i] = largest > 0 ? 1 / largest : 1;
    for (std::ptrdiff_t j = 0; j < size; ++j) matrix[i + j * size] *= scales[i];
  }
};

struct ScaleEach {
  const double* scales;
  const double* in;
  double* out;
  TAUT_FN void operator()(int i) const { out[i] = scales[i] * in[i]; }
};

/// QR or the SVD. Orthogonal transformations mix all rows, so these are first brought to one size.
template <Space S, class Factors>
class Orthogonal {
 public:
  explicit Orthogonal(const S& space)
      : space_(space), factors_({space.size(), space.size()}, space), scales_(doubles(space)) {}
  double* matrix() { return factors_.data(); }

  bool factor() {
    space_.for_each(EquilibrateRow{space_.size(), matrix(), scales_.data()});
    factors_.factor(matrix());
    if constexpr (is_svd) {
      return !factors_.singular(cutoff);
    } else {
      return !factors_.singular();
    }
  }

  void solve(double* b) {
    space_.for_each(ScaleEach{scales_.data(), b, b});
    if constexpr (is_svd) {
      factors_.solve_in_place(b, 1, cutoff);
    } else {
      factors_.solve_in_place(b);
    }
  }

 private:
  static constexpr bool is_svd = std::same_as<Factors, Svd<double, S>>;
  static constexpr double cutoff = 0;  // to drop a direction would be to freeze the state along it

  S space_;
  Factors factors_;
  ArrayOf<S, double> scales_;
};

template <Space S, class Factors>
class DenseStage final : public Stage<S> {
 public:
  explicit DenseStage(const Linearization<S>& model) : jacobian_(model), factors_(model.space()) {}
  std::unique_ptr<Stage<S>> clone() const override { return std::make_unique<DenseStage>(*this); }

  void moved() override { assembled_ = false; }
  bool needs_assembled(double /*gamma*/) const override { return false; }

  bool factor(const NewtonMatrix<S>& matrix, Stats& stats) override {
    if (!assembled_) jacobian_.assemble(matrix.model, stats);
    assembled_ = true;
    jacobian_.combine(matrix.gamma, factors_.matrix());
    ++stats.factorizations;
    return factors_.factor();
  }

  KrylovResult solve(const NewtonMatrix<S>& /*matrix*/, double* b, const Accuracy<double>& /*accuracy*/,
                     Stats& /*stats*/) override {
    factors_.solve(b);
    return solved_directly;
  }

 private:
  DenseJacobian<S> jacobian_;
  Factors factors_;
  bool assembled_ = false;
};

/// BandLu or SparseLu.
template <class Factors>
class SparseStage final : public Stage<HostSpace> {
 public:
  explicit SparseStage(Factors factors) : factors_(std::move(factors)) {}
  std::unique_ptr<Stage> clone() const override { return std::make_unique<SparseStage>(*this); }

  bool needs_assembled(double /*gamma*/) const override { return true; }

  bool factor(const NewtonMatrix<HostSpace>& matrix, Stats& stats) override {
    ++stats.factorizations;
    return factors_.factor(*matrix.assembled);
  }

  KrylovResult solve(const NewtonMatrix<HostSpace>& /*matrix*/, double* b,
                     const Accuracy<double>& /*accuracy*/, Stats& /*stats*/) override {
    factors_.solve(b);
    return solved_directly;
  }

 private:
  Factors factors_;
};

}  // namespace taut::newton
