// What the Newton ladder needs on a distributed space. Only the file that instantiates it includes this.
#pragma once

#include <taut/mpi/make_newton.hpp>
#include <taut/mpi/preconditioners.hpp>
#include <taut/solver/newton/ladder.hpp>

namespace taut::newton {

/// This rank's rows of the Newton matrix, with the ghosts' columns last. Each rank finds its pattern and
/// colours by itself, and one reduction agrees on the outcome and on the count of calls.
template <Space S>
class SparseJacobian<mpi::DistributedSpace<S>> {
  using Whole = mpi::DistributedSpace<S>;

 public:
  using Outcome = typename SparseJacobian<S>::Outcome;

  SparseJacobian(std::size_t /*max_entries*/, Checks checks) : checks_(checks) {}

  Outcome assemble(Linearization<Whole>& model, Stats& stats) {
    const Whole& space = model.space();
    const Site at = model.site();
    space.exchange({at.y, at.yp, model.weight()});
    Stats work;
    Outcome outcome = Outcome::same_pattern;
    if (space.size() == 0) {
      matrix_ = mpi::Rows<S>(SparsePattern(), space);
    } else {
      if (!squared_) start(model);
      squared_->model.move_to(at.p.data(), Point<double>{at.t, at.y, at.yp, model.weight()}, work);
      outcome = squared_->jacobian.assemble(squared_->model, work);
      if (outcome == Outcome::new_pattern) matrix_ = mpi::Rows<S>(own_rows(space.size()), space);
    }
    const Verdict all = space.join(Verdict{outcome, work.rhs_calls}, Merge{});
    ++stats.jacobians;
    stats.rhs_calls += all.calls;
    return all.outcome;
  }

  void combine(double gamma) {
    if (!squared_) return;
    squared_->jacobian.combine(gamma);
    matrix_.space()
        .resized(matrix_.nonzeros())
        .for_each(pass::Copy<double>{squared_->jacobian.matrix().values(), matrix_.values()});
  }

  const mpi::Rows<S>& matrix() const { return matrix_; }

 private:
  struct Squared {
    Linearization<S> model;
    SparseJacobian<S> jacobian;
  };

  struct Verdict {
    static_assert(Outcome::same_pattern < Outcome::new_pattern && Outcome::new_pattern < Outcome::too_dense);
    Outcome outcome;
    long long calls;
    TAUT_FN static Verdict merge(const Verdict& a, const Verdict& b) {
      return {Larger{}(a.outcome, b.outcome), Larger{}(a.calls, b.calls)};
    }
  };

  void start(Linearization<Whole>& model) {
    const S local = model.space().local().resized(model.space().input_size());
    const Situation here{local.size(), Streamed<S>, model.form(), {}, true};
    auto passes = dynamic_cast<const mpi::HasSquaredPasses<S>&>(model.passes()).squared_passes();
    squared_ = Squared{{local, std::move(passes), model.site().p.size()}, {max_entries(here), checks_}};
  }

  SparsePattern own_rows(int count) const {
    const SparsePattern& all = squared_->jacobian.matrix().pattern();
    const auto starts = all.starts().begin();
    const auto columns = all.indices().begin();
    return SparsePattern(count, all.columns(), std::vector<int>(starts, starts + count + 1),
                         std::vector<int>(columns, columns + starts[count]));
  }

  Checks checks_;
  std::optional<Squared> squared_;  // never on a rank with no components
  mpi::Rows<S> matrix_;
};

}  // namespace taut::newton
