// KLU takes columns, so it is given the transpose and solves with that transposed. It then seeks each pivot
// within one equation, and the scale of the equations does not matter.
#include <taut/linalg/error.hpp>
#include <taut/linalg/replayed_lu.hpp>
#include <taut/linalg/sparse_lu.hpp>
#include <taut/linalg/unit.hpp>

#include <klu.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <numbers>

namespace taut {
namespace {

klu_common defaults() {
  klu_common common;
  klu_defaults(&common);
  return common;
}

void check(const klu_common& common) {
  switch (common.status) {
    case KLU_OK:
    case KLU_SINGULAR: return;
    case KLU_OUT_OF_MEMORY: throw std::bad_alloc();
    case KLU_TOO_LARGE:
      throw InputError("the LU factors of this matrix are too large for KLU; use a Krylov method");
    default: throw std::logic_error("KLU refused a matrix");
  }
}

struct Free {
  void operator()(klu_symbolic* symbolic) const {
    klu_common common = defaults();
    klu_free_symbolic(&symbolic, &common);
  }
  void operator()(klu_numeric* numeric) const {
    klu_common common = defaults();
    klu_free_numeric(&numeric, &common);
  }
};

}  // namespace

class SparseLu::State {
 public:
  explicit State(const SparsePattern& pattern)
      : size_(pattern.rows()), starts_(pattern.starts()), indices_(pattern.indices()) {
    detail::require_square(pattern, "sparse LU");
    if (indices_.empty()) return;  // KLU takes no empty matrix
    symbolic_.reset(klu_analyze(size_, starts_.data(), indices_.data(), &common_), Free{});
    check(common_);
  }

  // KLU cannot copy its factors, so the calls that made them are made again.
  State(const State& other)
      : size_(other.size_),
        starts_(other.starts_),
        indices_(other.indices_),
        units_(other.units_),
        symbolic_(other.symbolic_),
        factored_(other.factored_) {
    common_.scale = other.common_.scale;
    if (other.numeric_) {
      values_ = other.pivoted_values_;
      choose_pivots();
      values_ = other.values_;
      if (other.refactored_) refactor();
    }
    pivot_searches_ = other.pivot_searches_;
  }
  State(State&&) = delete;
  State& operator=(const State&) = delete;
  State& operator=(State&&) = delete;
  ~State() = default;

  FactorCost cost() const {
    if (!symbolic_) return {};
    return {.entries = symbolic_->lnz + symbolic_->unz + symbolic_->nzoff, .flops = symbolic_->est_flops};
  }

  bool factor(const CsrMatrix<double>& a, const double* weight) {
    factored_ = false;
    if (a.pattern().starts() != starts_ || a.pattern().indices() != indices_) {
      throw InputError("this matrix has another pattern than the one analysed; make a new SparseLu for it");
    }
    values_.assign(a.values(), a.values() + a.nonzeros());
    take_units(weight);
    factored_ = symbolic_ ? (numeric_ && refactor()) || choose_pivots() : size_ == 0;
    return factored_;
  }

  void solve(double* b) {
    if (!factored_) throw InputError("there are no factors to solve with; call factor, and check its result");
    if (size_ > 0) substitute(b);
    for (std::size_t j = 0; j < units_.size(); ++j) b[j] *= units_[j];
  }

  long long pivot_searches() const { return pivot_searches_; }

 private:
  // Old pivots are kept while they lose no more than this, or than `decay` times what they lost when new.
  static constexpr double harmless_error = 1e-12;
  static constexpr double decay = 100;

  /// Without weights, KLU guesses each unknown's unit from the largest entry of its column.
  void take_units(const double* weight) {
    common_.scale = weight != nullptr ? 0 : defaults().scale;
    units_.resize(weight != nullptr ? size_ : 0);
    if (weight == nullptr) return;
    for (int j = 0; j < size_; ++j) units_[j] = detail::unit_of(weight[j]);
    for (std::size_t k = 0; k < values_.size(); ++k) values_[k] *= units_[indices_[k]];
  }

  bool choose_pivots() {
    ++pivot_searches_;
    refactored_ = false;
    numeric_.reset();  // first, so that two sets of factors are never held at once
    numeric_.reset(klu_factor(starts_.data(), indices_.data(), values_.data(), symbolic_.get(), &common_));
    check(common_);
    if (!numeric_) return false;
    plan_replay();
    const double error = backward_error();
    if (!std::isfinite(error)) {
      numeric_.reset();
      return false;
    }
    allowed_error_ = std::max(harmless_error, decay * error);
    pivoted_values_ = values_;
    return true;
  }

  void plan_replay() {
    const std::size_t few_updates = std::min<std::size_t>(30 * indices_.size(), 1U << 24U);
    const auto count = static_cast<std::size_t>(size_);
    replay_.reset();
    if (symbolic_->est_flops > 2 * static_cast<double>(few_updates)) return;
    replay_ = detail::ReplayedLu::plan(starts_, indices_, {symbolic_->Q, count}, {numeric_->Pnum, count},
                                       few_updates);
    if (replay_) replay_->factor(values_);
  }

  bool refactor() {
    refactored_ = true;
    if (replay_) {
      replay_->factor(values_);
      return backward_error() <= allowed_error_;
    }
    const int done = klu_refactor(starts_.data(), indices_.data(), values_.data(), symbolic_.get(),
                                  numeric_.get(), &common_);
    check(common_);
    return done != 0 && backward_error() <= allowed_error_;
  }

  void substitute(double* b) {
    if (replay_) return replay_->solve(b);
    klu_tsolve(symbolic_.get(), numeric_.get(), size_, 1, b, &common_);
    check(common_);
  }

  // The componentwise backward error (Oettli and Prager, Numer. Math. 6 (1964) 405-409) of one trial solve.
  // Unlike the ratio of pivots, it does not depend on the scale of the rows, and it sees growth in L.
  double backward_error() {
    const auto known = [](int j) {
      const double turns = j * std::numbers::phi;
      return 1 + turns - static_cast<double>(static_cast<long long>(turns));
    };
    trial_.assign(size_, 0.0);
    for (int i = 0; i < size_; ++i) {
      for (int k = starts_[i]; k < starts_[i + 1]; ++k) trial_[i] += values_[k] * known(indices_[k]);
    }
    substitute(trial_.data());
    double worst = 0;
    for (int i = 0; i < size_; ++i) {
      double residual = 0;
      double scale = 0;
      for (int k = starts_[i]; k < starts_[i + 1]; ++k) {
        const int j = indices_[k];
        residual += values_[k] * (known(j) - trial_[j]);
        scale += std::abs(values_[k]) * (known(j) + std::abs(trial_[j]));
      }
      worst = Larger{}(worst, std::abs(residual) / scale);
    }
    return worst;
  }

  int size_;
  std::vector<int> starts_;
  std::vector<int> indices_;
  std::vector<double> units_;
  std::vector<double> values_;
  std::vector<double> pivoted_values_;
  std::vector<double> trial_;
  klu_common common_ = defaults();
  std::shared_ptr<klu_symbolic> symbolic_;
  std::unique_ptr<klu_numeric, Free> numeric_;
  std::optional<detail::ReplayedLu> replay_;  // with KLU's pivots, where there is little fill
  double allowed_error_ = 0;
  long long pivot_searches_ = 0;
  bool refactored_ = false;
  bool factored_ = false;
};

SparseLu::SparseLu(const SparsePattern& pattern) : state_(std::make_unique<State>(pattern)) {}
SparseLu::SparseLu(const SparseLu& other) : state_(std::make_unique<State>(*other.state_)) {}
SparseLu::SparseLu(SparseLu&& other) noexcept = default;
SparseLu::~SparseLu() = default;

SparseLu& SparseLu::operator=(SparseLu other) noexcept {
  state_.swap(other.state_);
  return *this;
}

FactorCost SparseLu::cost() const { return state_->cost(); }
bool SparseLu::factor(const CsrMatrix<double>& a, const double* weight) { return state_->factor(a, weight); }
void SparseLu::solve(double* b) { state_->solve(b); }
long long SparseLu::pivot_searches() const { return state_->pivot_searches(); }

}  // namespace taut
