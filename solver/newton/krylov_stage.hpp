// Krylov methods, preconditioned on the left so that a residual has the units of an error, also in the
// algebraic rows of a DAE.
//
// Under a weak preconditioner the error of a smooth mode is still far larger than its residual. So each new
// preconditioner is followed by one rough solve that measures by how much, and the goal is tightened by that.
// A few slow modes among many fast ones escape a rough solve, so a close one checks it now and then, and
// whenever it finds far less than before.
#pragma once

#include <taut/linalg/bicgstab.hpp>
#include <taut/linalg/gmres.hpp>
#include <taut/linalg/preconditioner.hpp>
#include <taut/linalg/stripes.hpp>
#include <taut/solver/newton/choice.hpp>
#include <taut/solver/newton/direct_stages.hpp>
#include <taut/solver/newton/probe.hpp>

#include <variant>

namespace taut::newton {

struct RowTimes {
  CsrView<double> matrix;
  const double* v;
  TAUT_FN double operator()(int i) const { return matrix.row_times(i, v); }
};

struct Component {
  static constexpr bool elementwise = true;
  const double* v;
  TAUT_FN double operator()(int i) const { return v[i]; }
};

struct Reciprocal {
  const double* in;
  double* out;
  TAUT_FN void operator()(int i) const { out[i] = 1 / in[i]; }
};

struct Scatter {
  pass::Probe<double> direction;
  double* out;
  TAUT_FN void operator()(int i) const { out[i] = direction(i); }
};

struct MeasureRow {
  CsrView<double> matrix;
  double* scales;
  TAUT_HD void operator()(int i) const {
    double sum = 0;
    double diagonal = 0;
    for (int k = matrix.starts[i]; k < matrix.starts[i + 1]; ++k) {
      sum += std::fabs(matrix.values[k]);
      if (matrix.indices[k] == i) diagonal = matrix.values[k];
    }
    scales[i] = sum > 0 ? std::copysign(1 / sum, diagonal) : 1;
  }
};

/// All that `Preconditioner::none` does for an implicit model, whose rows come in any units.
template <Space S>
class RowScaling final : public SparsePreconditioner<S> {
 public:
  explicit RowScaling(const CsrMatrix<double, S>& a) : space_(a.space()), scales_(doubles(space_)) {
    update(a);
  }
  std::unique_ptr<SparsePreconditioner<S>> clone() const override {
    return std::make_unique<RowScaling>(*this);
  }
  void update(const CsrMatrix<double, S>& a) override {
    space_.for_each(MeasureRow{a.view(), scales_.data()});
  }
  void apply(const double* in, double* out) override { space_.for_each(ScaleEach{scales_.data(), in, out}); }

 private:
  S space_;
  ArrayOf<S, double> scales_;
};

template <Space S>
class KrylovStage final : public Stage<S> {
 public:
  KrylovStage(const Linearization<S>& model, const Rung& rung)
      : space_(model.space()),
        kind_(rung.preconditioner),
        matrix_free_(rung.products == Products::matrix_free),
        preconditioned_(kind_ != Preconditioner::none || model.form().implicit()),
        max_products_(max_products(rung)),
        method_(rung.solver == LinearSolver::gmres ? Method(Gmres<S>(space_)) : Method(Bicgstab<S>(space_))),
        x_(doubles(space_, preconditioned_)),
        product_(doubles(space_, preconditioned_)) {}
  std::unique_ptr<Stage<S>> clone() const override { return std::make_unique<KrylovStage>(*this); }

  void moved() override { moved_ = true; }

  bool needs_assembled(double gamma) const override {
    return !matrix_free_ || (kind_ != Preconditioner::user && due(gamma));
  }

  bool factor(const NewtonMatrix<S>& matrix, Stats& stats) override {
    if (due(matrix.gamma)) prepare(matrix, stats);
    if constexpr (OnHost<S>) {
      if (!matrix_free_) load_stripes(*matrix.assembled);
    }
    drift_ = preconditioned_ ? drift(matrix.gamma) : 1;
    return true;
  }

  KrylovResult solve(const NewtonMatrix<S>& matrix, double* b, const Accuracy<double>& accuracy,
                     Stats& stats) override {
    KrylovGoal goal{accuracy.weight, accuracy.absolute, accuracy.relative, 1, max_products_};
    if (!preconditioned_) return iterate(matrix, b, goal, stats);
    int probing = 0;
    if (amplification_ == 0) {
      const KrylovResult probe = measure_amplification(matrix, accuracy.weight, stats);
      if (probe.outcome != KrylovResult::converged) return probe;
      amplification_ = std::max(1.0, probe.growth);
      probing = probe.products;
    }
    goal.amplification = amplification_ * drift_;
    precondition(matrix, b, x_.data());
    KrylovResult result = iterate(matrix, x_.data(), goal, stats);
    if (result.outcome == KrylovResult::converged) space_.for_each(pass::Copy<double>{x_.data(), b});
    amplification_ = std::max(amplification_, result.growth / drift_);
    ++solves_;
    result.products += probing;
    return result;
  }

  bool expire() override {
    if (!preconditioned_ || (!moved_ && drift_ == 1)) return false;
    prepared_gamma_ = 0;
    return true;
  }

 private:
  using Method = std::variant<Gmres<S>, Bicgstab<S>>;

  // A preconditioner serves until gamma has changed by this factor, or for this many solves.
  static constexpr double max_drift = 2;
  static constexpr int max_solves = 30;

  double drift(double gamma) const {
    return std::max(std::fabs(gamma / prepared_gamma_), std::fabs(prepared_gamma_ / gamma));
  }

  bool due(double gamma) const {
    return preconditioned_ &&
           (!(gamma / prepared_gamma_ > 0) || drift(gamma) > max_drift || (moved_ && solves_ >= max_solves));
  }

  void load_stripes(const CsrMatrix<double, S>& a) {
    if (!surveyed_ && detail::Stripes::suit(a.pattern())) stripes_.emplace(a.pattern());
    surveyed_ = true;
    if (stripes_) stripes_->load(a.values());
  }

  void prepare(const NewtonMatrix<S>& matrix, Stats& stats) {
    if (kind_ == Preconditioner::user) {
      matrix.model.passes().prepare_preconditioner(matrix.model.site(), matrix.gamma);
    } else if (preconditioner_) {
      preconditioner_->update(*matrix.assembled);
    } else {
      preconditioner_ = make_preconditioner(*matrix.assembled);
    }
    ++stats.factorizations;
    expected_ = amplification_ * std::min(1.0, std::fabs(matrix.gamma / prepared_gamma_));
    prepared_gamma_ = matrix.gamma;
    amplification_ = 0;
    solves_ = 0;
    moved_ = false;
  }

  /// Returns it as the growth. The products of a close solve are left out, since they are rare.
  KrylovResult measure_amplification(const NewtonMatrix<S>& matrix, const double* weight, Stats& stats) {
    // Where the inverse has no negative entry, as with diffusion, this right-hand side gives its norm.
    space_.for_each(Reciprocal{weight, x_.data()});
    // Under a quarter, the residual cannot hide even one component that the preconditioner blots out.
    KrylovResult rough = iterate(matrix, x_.data(), {weight, 0, 0.24, 1, max_products_}, stats);
    if (rough.outcome != KrylovResult::converged) return rough;
    const bool doubtful = misled_ || 10 * rough.growth < expected_;
    if (doubtful || ++rough_solves_ % 16 == 0 || std::fabs(matrix.gamma) > 10 * checked_gamma_) {
      space_.for_each(Scatter{{weight, space_.offset()}, x_.data()});
      const KrylovResult close = iterate(matrix, x_.data(), {weight, 0, 1e-3, 1, 1000}, stats);
      checked_gamma_ = std::fabs(matrix.gamma);
      rough.outcome = close.outcome;
      if (close.outcome != KrylovResult::converged || close.growth > std::clamp(10 * rough.growth, 10.0, 1e4))
        misled_ = true;
      // One mode has only a small share in a scattered vector.
      rough.growth = std::max(rough.growth, (misled_ ? 30 : 1) * close.growth);
    }
    // Beyond this, rounding would hide the residual that the goal asks for.
    if (rough.growth > 1e10) rough.outcome = KrylovResult::stalled;
    return rough;
  }

  std::unique_ptr<SparsePreconditioner<S>> make_preconditioner(const CsrMatrix<double, S>& a) const {
    if (kind_ == Preconditioner::block_jacobi) return block_jacobi(a);
    if (kind_ == Preconditioner::multigrid) return multigrid(a);
    if constexpr (requires { incomplete_lu(a); }) {
      if (kind_ == Preconditioner::ilu) return incomplete_lu(a);
    }
    return std::make_unique<RowScaling<S>>(a);
  }

  void precondition(const NewtonMatrix<S>& matrix, const double* in, double* out) {
    if (kind_ == Preconditioner::user) {
      matrix.model.passes().precondition(matrix.model.site(), matrix.gamma, in, out);
    } else {
      preconditioner_->apply(in, out);
    }
  }

  Projections multiply(const NewtonMatrix<S>& matrix, const double* v, const Projector& projector,
                       Stats& stats) {
    if (matrix_free_) return matrix.model.multiply({1, -matrix.gamma, v}, projector, stats);
    if constexpr (Distributed<S>) space_.exchange({v});
    if constexpr (OnHost<S>) {
      if (stripes_) {
        stripes_->multiply(matrix.assembled->view(), v, projector.out);
        if (projector.shadow == nullptr) return {};
        return project(space_, Component{projector.out}, projector);
      }
    }
    const RowTimes rows{matrix.assembled->view(), v};
    if (projector.shadow != nullptr) return project(space_, rows, projector);
    space_.for_each(Projected<RowTimes>{rows, projector});
    return {};
  }

  KrylovResult iterate(const NewtonMatrix<S>& matrix, double* b, const KrylovGoal& goal, Stats& stats) {
    const auto apply = [&, this](const double* v, const Projector& projector) -> Projections {
      if (!preconditioned_) return multiply(matrix, v, projector, stats);
      multiply(matrix, v, {product_.data()}, stats);
      precondition(matrix, product_.data(), projector.out);
      return project(space_, Component{projector.out}, projector);
    };
    const KrylovResult result =
        std::visit([&](auto& method) { return method.solve(apply, b, goal); }, method_);
    stats.linear_iterations += result.products;
    return result;
  }

  S space_;
  Preconditioner kind_;
  bool matrix_free_;
  bool preconditioned_;
  int max_products_;
  Method method_;
  Cloned<SparsePreconditioner<S>> preconditioner_;
  ArrayOf<S, double> x_;
  ArrayOf<S, double> product_;
  std::optional<detail::Stripes> stripes_;  ///< only on the host
  bool surveyed_ = false;

  double prepared_gamma_ = 0;
  double drift_ = 1;
  double amplification_ = 0;  ///< 0 until it is measured
  double expected_ = 0;       ///< what that of the last preconditioner suggests
  double checked_gamma_ = 0;  ///< of the last close solve
  int rough_solves_ = 0;
  bool misled_ = false;  ///< whether a rough solve has ever been far out
  int solves_ = 0;
  bool moved_ = false;
};

}  // namespace taut::newton
