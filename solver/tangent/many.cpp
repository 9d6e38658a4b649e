// An ensemble with tangents.
#include <taut/solver/tangent/sensitivities.hpp>

#include <algorithm>
#include <cmath>

namespace taut {

using Index = EnsembleSensitivities::Index;

Index EnsembleSensitivities::first_solve(Index m) const {
  detail::check_place("member", m, size());
  return m * solves_;
}

EnsembleSensitivities::Place EnsembleSensitivities::place(Index m, int direction) const {
  return {first_solve(m) + direction / blocks_.directions,
          static_cast<Index>(1 + direction % blocks_.directions),
          scales_[m * directions_.count() + direction]};
}

Status EnsembleSensitivities::status(Index m) const {
  const Index first = first_solve(m);
  for (Index solve = first; solve < first + solves_; ++solve) {
    if (!wide_.ok(solve)) return wide_.status(solve);
  }
  return wide_.status(first);
}

Index EnsembleSensitivities::state(Index i) const {
  detail::check_place("component", i, blocks_.states);
  return i;
}

Index EnsembleSensitivities::integral(Index i) const {
  detail::check_place("integral", i, blocks_.integrals);
  return blocks_.states + i;
}

Index EnsembleSensitivities::output(Index i) const {
  detail::check_place("output", i, outputs_);
  return i;
}

double EnsembleSensitivities::slope(Index m, Index k, Index offset, int direction) const {
  const auto [solve, block, scale] = place(m, direction);
  return wide_.y(solve, k, block * blocks_.width() + offset) / scale;
}

double EnsembleSensitivities::output_slope(Index m, Index k, Index offset, int direction) const {
  const auto [solve, block, scale] = place(m, direction);
  return wide_.out(solve, k, block * outputs_ + offset) / scale;
}

double EnsembleSensitivities::last_slope(Index m, Index offset, int direction) const {
  const auto [solve, block, scale] = place(m, direction);
  return wide_.last_y(solve, block * blocks_.width() + offset) / scale;
}

double EnsembleSensitivities::dlast_t_dp(Index m, Index j) const {
  const double slope = last_slope(m, blocks_.width() - 1, directions_.of_parameter(j));
  return blocks_.timed ? slope : 0;
}

namespace detail {
namespace {

template <class T>
std::vector<T> repeated(const std::vector<T>& items, std::size_t times) {
  std::vector<T> all;
  all.reserve(items.size() * times);
  for (const T& item : items) all.insert(all.end(), times, item);
  return all;
}

}  // namespace

class TangentEnsemble {
 public:
  TangentEnsemble(const EnsembleRequest& request, const TangentBatchSolver& solve)
      : request_(request), members_(request.members), solve_(solve) {
    const int parameters = static_cast<int>(request.start.p.size());
    result_.directions_ = Directions(request.options.by, parameters, request.facts.size);
    count_ = result_.directions_.count();
    result_.blocks_ = blocks_ = blocks_for(request.facts, request.integrals, parameters,
                                           request.splits ? 1 : count_, request.options);
    result_.solves_ = request.splits ? std::max(count_, 1) : 1;
    result_.outputs_ = request.facts.outputs;
    result_.method = request.method;
    options_ = widened(request.options, blocks_);
  }

  EnsembleSensitivities run() {
    result_.scales_.resize(members_.count * count_);
    for (Index m = 0; m < members_.count; ++m)
      result_.directions_.choose_scales(y0(m), p(m), options_, result_.scales_.data() + m * count_);
    result_.wide_ = solve();
    const std::vector<double> first_scales = result_.scales_;
    if (lengthen()) {
      options_.progress = nullptr;
      EnsembleSolution<double> second = solve();
      // Longer directions must not cost a member its result.
      if (restore_where_lost(second, first_scales)) second = solve();
      result_.wide_ = std::move(second);
    }
    return std::move(result_);
  }

 private:
  Strided<const double> y0(Index m) const {
    return members_.y0.field().of(static_cast<std::ptrdiff_t>(m), blocks_.states);
  }
  Strided<const double> p(Index m) const {
    return members_.p.field().of(static_cast<std::ptrdiff_t>(m), blocks_.parameters);
  }

  EnsembleSolution<double> solve() {
    const Index solves = result_.solves_;
    const Index count = members_.count * solves;
    const std::vector<double> no_y0(static_cast<Index>(blocks_.size()));
    const std::vector<double> no_p(static_cast<Index>(blocks_.parameters) * (1 + blocks_.directions));
    Members<double> wide{count,
                         {no_y0, count},
                         {no_p, count},
                         repeated(members_.intervals, solves),
                         repeated(members_.save_at, solves),
                         repeated(members_.jumps, solves)};
    for (Index solve = 0; solve < count; ++solve) {
      const Index m = solve / solves;
      result_.directions_.seed(blocks_, static_cast<int>(solve % solves), y0(m), p(m),
                               result_.scales_.data() + m * count_, &wide.y0.at(solve, 0, "component"),
                               no_p.empty() ? nullptr : &wide.p.at(solve, 0, "parameter"));
    }
    const Facts facts = widened(request_.facts, blocks_);
    Gatherer<double> gathered(facts, {no_y0, request_.start.t0, request_.start.t1, no_p}, options_, wide,
                              request_.method);
    solve_(gathered, blocks_, facts, options_);
    result_.kernel_seconds += gathered.solution.kernel_seconds;
    return std::move(gathered.solution);
  }

  double peak(Index m, int direction) const {
    double largest = 0;
    for (int i = 0; i < blocks_.states + blocks_.integrals; ++i) {
      double slope = std::abs(result_.last_slope(m, i, direction));
      for (Index k = 0; k < result_.rows(); ++k)
        slope = std::fmax(slope, std::abs(result_.slope(m, k, i, direction)));
      largest = std::fmax(largest, slope / options_.atol[i]);
    }
    return largest * result_.place(m, direction).scale;
  }

  bool lengthen() {
    bool again = false;
    int steps = 0;
    for (Index solve = 0; solve < result_.wide_.size(); ++solve) {
      if (result_.wide_.status(solve) == Status::cancelled) return false;
      steps = std::max(steps, result_.wide_.report(solve).steps);
    }
    for (Index m = 0; m < members_.count; ++m) {
      for (int d = 0; d < count_ && result_.ok(m); ++d) {
        again = result_.directions_.lengthen(d, p(m), peak(m, d), options_.rtol,
                                             result_.scales_[m * count_ + d]) ||
                again;
      }
    }
    options_.max_steps = steps_of_second_solve(steps, options_);
    return again;
  }

  bool restore_where_lost(const EnsembleSolution<double>& second, const std::vector<double>& first_scales) {
    bool lost = false;
    for (Index solve = 0; solve < second.size(); ++solve) {
      if (second.ok(solve) || !result_.wide_.ok(solve)) continue;
      const auto first = static_cast<std::ptrdiff_t>(solve / result_.solves_ * count_);
      std::copy_n(first_scales.begin() + first, count_, result_.scales_.begin() + first);
      lost = true;
    }
    return lost;
  }

  const EnsembleRequest& request_;
  const Members<double>& members_;
  const TangentBatchSolver& solve_;
  EnsembleSensitivities result_;
  Blocks blocks_{};
  Options options_;
  int count_ = 0;
};

EnsembleSensitivities solve_with_tangents(const EnsembleRequest& request, const TangentBatchSolver& solve) {
  return TangentEnsemble(request, solve).run();
}

}  // namespace detail
}  // namespace taut
