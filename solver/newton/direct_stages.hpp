#pragma once

#include <taut/linalg/band_lu.hpp>
#include <taut/linalg/dense/lu.hpp>
#include <taut/linalg/dense/qr.hpp>
#include <taut/linalg/dense/svd.hpp>
#include <taut/solver/newton/dense_jacobian.hpp>
#include <taut/solver/newton/stage.hpp>

namespace taut::newton {

struct ScaleEach {
  const double* scales;
  const double* in;
  double* out;
  TAUT_FN void operator()(int i) const { out[i] = scales[i] * in[i]; }
};

/// The LU, QR or SVD of the dense linear algebra.
template <Space S, template <class, class> class Kind>
class LibraryFactors {
 public:
  explicit LibraryFactors(const S& space) : factors_({space.size(), space.size()}, space) {}
  double* matrix() { return factors_.data(); }

  bool factor() {
    factors_.factor(matrix());
    if constexpr (is_svd) {
      return !factors_.singular(cutoff);
    } else {
      return !factors_.singular();
    }
  }

  void solve(double* b) {
    if constexpr (is_svd) {
      factors_.solve_in_place(b, 1, cutoff);
    } else {
      factors_.solve_in_place(b);
    }
  }

 private:
  static constexpr bool is_svd = std::same_as<Kind<double, S>, Svd<double, S>>;
  static constexpr double cutoff = 0;  // to drop a direction would be to freeze the state along it

  Kind<double, S> factors_;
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

  KrylovResult solve(const NewtonMatrix<S>& matrix, double* b, const Accuracy<double>& /*accuracy*/,
                     Stats& /*stats*/) override {
    matrix.model.space().for_each(ScaleEach{jacobian_.row_scales(), b, b});
    factors_.solve(b);
    matrix.model.space().for_each(ScaleEach{jacobian_.units(), b, b});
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
    return factors_.factor(*matrix.assembled, matrix.model.weight());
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
