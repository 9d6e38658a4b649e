// One solve with tangents.
#include <taut/solver/run/recorder.hpp>
#include <taut/solver/tangent/sensitivities.hpp>

#include <fmt/format.h>

#include <cmath>

namespace taut {

const double* Sensitivities::place(Index k, Index offset) const {
  detail::check_place("row", k, t.size());
  return &rows_[k * (1 + scales_.size()) * width() + offset];
}

const double* Sensitivities::state_at(Index k, Index i) const {
  y(k, i);  // for its checks
  return place(k, i);
}

const double* Sensitivities::integral_at(Index k, Index i) const {
  detail::check_place("integral", i, integrals_);
  return place(k, components() + i);
}

const double* Sensitivities::output_at(Index k, Index i) const {
  out(k, i);
  return place(k, components() + integrals_ + i);
}

double Sensitivities::event_slope(Index e, int direction) const {
  detail::check_place("event", e, events.size());
  return event_slopes_[e * scales_.size() + direction] / scales_[direction];
}

namespace detail {

/// Hands the first block to an ordinary recorder, and keeps the rest.
class TangentRecorder final : public Sink {
 public:
  TangentRecorder(const Job& plain, const Blocks& blocks, const Options& options, Sensitivities& solution)
      : plain_(plain),
        blocks_(blocks),
        options_(options),
        solution_(solution),
        recorder_(plain, options, solution),
        state_(static_cast<std::size_t>(blocks.size())),
        outputs_(static_cast<std::size_t>(plain.facts.outputs) * (1 + blocks.directions)),
        peaks_(static_cast<std::size_t>(blocks.directions)) {
    solution.integrals_ = static_cast<std::size_t>(blocks.integrals);
    if (options.keep == Keep::last_row) return;
    const std::size_t numbers = options.save_at.size() * solution.width() * (1 + peaks_.size());
    check_output_fits(numbers * sizeof(double), options);
    solution.rows_.reserve(numbers);
  }

  void solve(const Directions& directions, const std::vector<double>& scales, const Start& start,
             const TangentFactory& make) {
    solution_.directions_ = directions;
    solution_.scales_ = scales;
    std::vector<double> y0(state_.size());
    std::vector<double> p(start.p.size() * (1 + scales.size()));
    directions.seed(blocks_, 0, {start.y0.data(), blocks_.states}, {start.p.data(), blocks_.parameters},
                    scales.data(), y0.data(), p.data());
    const Options wide = widened(options_, blocks_);
    atol_ = wide.atol;
    const auto engine = make(blocks_,
                             Job(widened(plain_.facts, blocks_), {y0, start.t0, start.t1, p}, wide,
                                 plain_.method, plain_.memory, false),
                             y0.data());
    try {
      recorder_.follow(*engine, *this);
    } catch (const SolveError& error) {
      if (error.status() == Status::output_too_large || engine->progress().status == Status::running) throw;
      throw SolveError(
          fmt::format("{} (from y[{}] on, components are integrals and derivatives, in blocks of {})",
                      error.what(), blocks_.states, blocks_.width()),
          error.t(), error.partial());
    }
  }

  /// The largest component of each tangent among the rows, in units of atol.
  const std::vector<double>& peaks() const { return peaks_; }

  bool row(double t, const double* y, const double* out) override {
    std::vector<double>& rows = solution_.rows_;
    if (options_.keep == Keep::last_row) {
      rows.clear();
    } else if (!recorder_.admit(solution_.width() * (1 + peaks_.size()))) {
      return false;
    }
    plain_.memory->copy(y, state_.data(), blocks_.size());
    plain_.memory->copy(out, outputs_.data(), static_cast<int>(outputs_.size()));
    const int count = blocks_.states + blocks_.integrals;
    const std::ptrdiff_t outputs = plain_.facts.outputs;
    for (int k = 0; k <= blocks_.directions; ++k) {
      const auto block = state_.begin() + blocks_.at(k);
      rows.insert(rows.end(), block + (solution_.components() == 0 ? blocks_.states : 0), block + count);
      rows.insert(rows.end(), outputs_.begin() + k * outputs, outputs_.begin() + (k + 1) * outputs);
      for (int i = 0; k > 0 && i < count; ++i)
        peaks_[k - 1] = std::fmax(peaks_[k - 1], std::abs(block[i]) / atol_[i]);
    }
    return recorder_.row(t, y, out);
  }

  void event(double t, int index, int direction, const double* y) override {
    recorder_.event(t, index, direction, y);
    if (!recorder_.admit(peaks_.size())) return;
    for (int k = 1; k <= blocks_.directions; ++k)
      plain_.memory->copy(y + blocks_.time_at(k), &solution_.event_slopes_.emplace_back(), 1);
  }

  void jump(double t, int index, const double* y) override { recorder_.jump(t, index, y); }

 private:
  const Job& plain_;
  Blocks blocks_;
  const Options& options_;
  Sensitivities& solution_;
  Recorder recorder_;
  Tolerance atol_ = 0.0;
  std::vector<double> state_;
  std::vector<double> outputs_;
  std::vector<double> peaks_;
};

Sensitivities solve_with_tangents(const Job& plain, int integrals, const Start& start, const Options& options,
                                  const TangentFactory& make) {
  const Strided<const double> p(start.p.data(), static_cast<int>(start.p.size()));
  const Directions directions(options.by, p.size(), plain.facts.size);
  const Blocks blocks = blocks_for(plain.facts, integrals, p.size(), directions.count(), options);
  std::vector<double> scales(static_cast<std::size_t>(directions.count()));
  directions.choose_scales({start.y0.data(), blocks.states}, p, options, scales.data());

  Sensitivities first;
  TangentRecorder recorder(plain, blocks, options, first);
  recorder.solve(directions, scales, start, make);
  bool again = false;
  for (int d = 0; d < directions.count(); ++d)
    again = directions.lengthen(d, p, recorder.peaks()[d], options.rtol, scales[d]) || again;
  if (!again || first.status == Status::cancelled) return first;

  Options quiet = options;
  quiet.observer = nullptr;
  quiet.progress = nullptr;
  quiet.max_steps = steps_of_second_solve(first.stats.steps, options);
  try {
    Sensitivities second;
    TangentRecorder(plain, blocks, quiet, second).solve(directions, scales, start, make);
    return second;
  } catch (const SolveError&) {
    return first;  // It is within its tolerances.
  }
}

}  // namespace detail
}  // namespace taut
