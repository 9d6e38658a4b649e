// Matrix-free BiCGStab for I - gamma J, which hands solves to Chebyshev's iteration while that is cheaper.
//
// Chebyshev needs a bound on the eigenvalues of J, fails if they are far from real, and loses if they lie in
// a few clusters. So it runs in spells. Each begins with a comparison with a solve by BiCGStab, and after a
// bad one BiCGStab keeps the work for twice as long as before.
#pragma once

#include <taut/linalg/chebyshev.hpp>
#include <taut/solver/newton/krylov_stage.hpp>

#include <optional>

namespace taut::newton {

template <Space S>
class ChebyshevStage final : public Stage<S> {
 public:
  ChebyshevStage(const Linearization<S>& model, const Rung& rung)
      : space_(model.space()), bicgstab_(model, rung), max_products_(max_products(rung)) {}
  std::unique_ptr<Stage<S>> clone() const override { return std::make_unique<ChebyshevStage>(*this); }

  bool needs_assembled(double /*gamma*/) const override { return false; }
  bool factor(const NewtonMatrix<S>& matrix, Stats& stats) override {
    return bicgstab_.factor(matrix, stats);
  }

  KrylovResult solve(const NewtonMatrix<S>& matrix, double* b, const Accuracy<double>& accuracy,
                     Stats& stats) override {
    const KrylovGoal goal{accuracy.weight, accuracy.absolute, accuracy.relative, 1, max_products_};
    if (spell_ && (--bound_life_ == 0 || width(matrix) > spell_->widest)) end_spell(true);
    if (spell_) {
      KrylovResult result = iterate(matrix, b, goal, stats);
      if (result.outcome == KrylovResult::converged) {
        spell_->products += result.products;
        stats.linear_solver = LinearSolver::chebyshev;
        result.products = static_cast<int>(result.products / advantage());
        return result;
      }
      // The bound may only have been outgrown, and then the spell has paid for itself.
      end_spell(spell_->products > 12 * wait_);
      bound_life_ = 0;
    }
    stats.linear_solver = LinearSolver::bicgstab;
    const KrylovResult result = bicgstab_.solve(matrix, b, accuracy, stats);
    waited_ += result.products;
    if (result.outcome == KrylovResult::converged && waited_ > wait_) compare(matrix, goal, result, stats);
    return result;
  }

 private:
  static constexpr long long shortest_wait = 4;
  static constexpr int longest_spell = 100;

  struct Spell {
    double widest;  ///< beyond this width of the spectrum, the comparison no longer holds
    long long products = 0;
  };

  /// What a product costs on a GPU in BiCGStab, over what it costs in Chebyshev's iteration: by memory
  /// traffic for long vectors, and by waiting for short ones.
  double advantage() const {
    constexpr double balance = 250'000;  // the size whose pass takes as long as its launch
    const auto size = static_cast<double>(space_.global_size());
    return (2.2 * size + 5 * balance) / (size + balance);
  }

  double width(const NewtonMatrix<S>& matrix) const { return std::fabs(matrix.gamma) * bound_; }

  void end_spell(bool paid) {
    spell_.reset();
    wait_ = paid ? shortest_wait : 2 * wait_;
    waited_ = paid ? wait_ : 0;
  }

  /// Begins a spell if Chebyshev's iteration would have beaten `rival`.
  void compare(const NewtonMatrix<S>& matrix, const KrylovGoal& goal, const KrylovResult& rival,
               Stats& stats) {
    if (!chebyshev_) chebyshev_.emplace(space_);
    if (bound_life_ == 0) {
      bound_ = bound(matrix.model, goal.weight, stats);
      bound_life_ = longest_spell;
    }
    const double reduction =
        rival.b_norm / (Chebyshev<S>::margin * goal.residual(rival.b_norm, rival.growth * rival.b_norm));
    if (std::isfinite(bound_) && Spectrum(width(matrix)).products(reduction) < advantage() * rival.products) {
      spell_ = Spell{std::max(16.0, 8 * width(matrix))};
    } else {
      end_spell(false);
      bound_life_ = 0;
    }
  }

  /// The spectral radius of J by the power method, which comes from below. After a bad spell it takes longer,
  /// to find a few fast components among many.
  double bound(Linearization<S>& model, const double* weight, Stats& stats) {
    auto [v, next] = chebyshev_->work();
    space_.for_each(Scatter{{weight, space_.offset()}, v});
    double radius = 1;
    for (long long k = std::min(2 * wait_, 64LL); k > 0 && radius > 0; --k) {
      const Projections sizes = model.multiply({0, 1 / radius, v}, {next, v, v, weight}, stats);
      radius *= std::sqrt(sizes.out_out / sizes.residual_residual);
      std::swap(v, next);
      ++stats.linear_iterations;
    }
    return 1.15 * radius;
  }

  KrylovResult iterate(const NewtonMatrix<S>& matrix, double* b, const KrylovGoal& goal, Stats& stats) {
    const auto step = [&, this](const ChebyshevStep& to) -> ChebyshevProgress {
      if constexpr (OnHost<S>) {
        // The model's rows run alone, and the rest on vector registers.
        if (product_.data() == nullptr) product_ = doubles(space_);
        matrix.model.multiply({1, -matrix.gamma, to.x}, {product_.data()}, stats);
        return take_step(space_, Component{product_.data()}, to);
      } else {
        return matrix.model.passes().take_step(matrix.model.site(), matrix.gamma, to);
      }
    };
    const KrylovResult result = chebyshev_->solve(step, b, Spectrum(width(matrix)), goal);
    stats.linear_iterations += result.products;
    return result;
  }

  S space_;
  KrylovStage<S> bicgstab_;
  int max_products_;
  std::optional<Chebyshev<S>> chebyshev_;
  ArrayOf<S, double> product_;  ///< only on the host

  double bound_ = 0;
  int bound_life_ = 0;  ///< in solves
  std::optional<Spell> spell_;
  long long wait_ = shortest_wait;  ///< the products of BiCGStab before the next comparison
  long long waited_ = 0;
};

}  // namespace taut::newton
