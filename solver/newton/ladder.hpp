// The Newton system of run-time size: a linearized model, and the stage of the present rung. Only the file
// that instantiates it for a space includes this.
#pragma once

#include <taut/solver/newton/chebyshev_stage.hpp>
#include <taut/solver/newton/make_newton.hpp>
#include <taut/solver/newton/small_lu.hpp>
#include <taut/solver/newton/sparse_jacobian.hpp>

namespace taut::newton {

template <Space S>
std::unique_ptr<Stage<S>> make_stage(const Linearization<S>& model, Rung& rung,
                                     const SparsePattern* pattern) {
  using enum LinearSolver;
  if constexpr (std::same_as<S, HostSpace>) {
    if (rung.solver == dense && model.space().size() <= SmallLu::max_size) {
      return std::make_unique<DenseStage<S, SmallLu>>(model);
    }
    if (rung.solver == band) return std::make_unique<SparseStage<BandLu>>(BandLu(*pattern));
    if (rung.solver == sparse) return std::make_unique<SparseStage<SparseLu>>(std::move(*rung.ordering));
  }
  if constexpr (!Distributed<S>) {
    if (rung.solver == dense) return std::make_unique<DenseStage<S, LibraryFactors<S, Lu>>>(model);
    if (rung.solver == dense_qr) return std::make_unique<DenseStage<S, LibraryFactors<S, Qr>>>(model);
    if (rung.solver == dense_svd) return std::make_unique<DenseStage<S, LibraryFactors<S, Svd>>>(model);
  }
  if (rung.solver == chebyshev) return std::make_unique<ChebyshevStage<S>>(model, rung);
  return std::make_unique<KrylovStage<S>>(model, rung);
}

template <Space S>
class Ladder final : public ErasedNewton<S> {
 public:
  Ladder(const S& space, std::unique_ptr<ModelPasses<S>> passes, const NewtonSetup& setup)
      : model_(space, std::move(passes), static_cast<int>(setup.p.size())),
        situation_{
            static_cast<int>(std::min<long long>(space.global_size(), std::numeric_limits<int>::max())),
            Streamed<S>, model_.form(), setup.options, Distributed<S>},
        checks_(setup.needs_exact_jacobian ? Checks::always : Checks::sparingly) {
    check_options(situation_);
    if (std::optional<Rung> rung = opening_rung(situation_)) stand_on(std::move(*rung));
  }

  std::unique_ptr<ErasedNewton<S>> clone() const override { return std::make_unique<Ladder>(*this); }

  void linearize(const double* p, const Point<double>& at, Stats& stats) override {
    if (at.lasting && follows()) {
      model_.follow(p, at);
    } else {
      model_.move_to(p, at, stats);
    }
    assembled_ = false;
    if (stage_) stage_->moved();
  }

  bool factor(double gamma, Stats& stats) override {
    gamma_ = gamma;
    if (!stage_ || stage_->needs_assembled(gamma)) assemble(stats);
    if (stage_->needs_assembled(gamma)) sparse_->combine(gamma);
    stats.linear_solver = rung_.solver;
    stats.preconditioner = rung_.preconditioner;
    factored_ = stage_->factor(matrix(), stats);
    return factored_;
  }

  bool solve(double* b, const Accuracy<double>& accuracy, Stats& stats) override {
    if (rung_.patience && excess_ > rung_.patience->in_all) climb(stats);
    while (factored_) {
      const KrylovResult result = stage_->solve(matrix(), b, accuracy, stats);
      solution_norm_ = result.x_norm;
      // The few solves that initialize a DAE ask for many more digits than the steps will.
      if (rung_.patience && accuracy.absolute > 0)
        excess_ = std::max(0, excess_ + result.products - rung_.patience->per_solve);
      if (result.outcome != KrylovResult::stalled) return result.outcome == KrylovResult::converged;
      if (stage_->expire()) {
        factor(gamma_, stats);
      } else if (rung_.patience) {
        climb(stats);
      } else {
        break;
      }
    }
    return false;
  }

  double solution_norm() const override { return solution_norm_; }

  Reuse reuse() const override {
    if (rung_.products == Products::matrix_free) return Reuse::nothing;
    const bool iterates = rung_.solver == LinearSolver::gmres || rung_.solver == LinearSolver::bicgstab;
    return iterates && OnHost<S> ? Reuse::matrix : Reuse::jacobian;
  }

 private:
  using Outcome = typename SparseJacobian<S>::Outcome;

  /// Whether the rung asks for nothing but exact products, which need no copy of the point.
  bool follows() const {
    return rung_.products == Products::matrix_free && rung_.preconditioner == Preconditioner::none &&
           model_.form().differentiable && !model_.form().implicit();
  }

  NewtonMatrix<S> matrix() { return {model_, gamma_, sparse_ ? &sparse_->matrix() : nullptr}; }

  /// Brings the sparse Jacobian up to date, and chooses a rung if there is none for its pattern.
  void assemble(Stats& stats) {
    if (dense_pattern_) return stand_on(dense_pattern_rung(situation_, false));
    if (!sparse_) sparse_.emplace(max_entries(situation_), checks_);
    const Outcome outcome = assembled_ ? Outcome::same_pattern : sparse_->assemble(model_, stats);
    assembled_ = true;
    if (stage_ && outcome == Outcome::same_pattern) return;
    stage_ = {};
    dense_pattern_ = outcome == Outcome::too_dense;
    if (dense_pattern_) sparse_.reset();
    stand_on(dense_pattern_ ? dense_pattern_rung(situation_, true)
                            : next_rung(situation_, sparse_->matrix().pattern(), tried_));
  }

  void climb(Stats& stats) {
    model_.keep(stats);
    tried_ = rung_.preconditioner;
    stage_ = {};
    factor(gamma_, stats);
  }

  void stand_on(Rung rung) {
    stage_ = make_stage(model_, rung, sparse_ ? &sparse_->matrix().pattern() : nullptr);
    rung.ordering.reset();
    rung_ = std::move(rung);
    excess_ = 0;
  }

  Linearization<S> model_;
  Situation situation_;
  Checks checks_;
  std::optional<SparseJacobian<S>> sparse_;
  bool dense_pattern_ = false;
  bool assembled_ = false;
  bool factored_ = false;
  double gamma_ = 0;
  double solution_norm_ = -1;

  Rung rung_{LinearSolver::automatic};
  Cloned<Stage<S>> stage_;
  Preconditioner tried_ = Preconditioner::none;  ///< on the rung below
  int excess_ = 0;                               ///< products beyond the rung's patience for each solve
};

template <Space S>
std::unique_ptr<ErasedNewton<S>> make_ladder(const S& space, std::unique_ptr<ModelPasses<S>> passes,
                                             const NewtonSetup& setup) {
  return std::make_unique<Ladder<S>>(space, std::move(passes), setup);
}

}  // namespace taut::newton
