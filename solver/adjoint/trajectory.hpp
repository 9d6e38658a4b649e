// The forward solution, handed out in windows from the last to the first, within a bound on memory.
#pragma once

#include <taut/linalg/sparse_matrix.hpp>
#include <taut/solver/adjoint/checkpoints.hpp>
#include <taut/solver/adjoint/failures.hpp>
#include <taut/solver/run/recorder.hpp>
#include <taut/solver/step_polynomial.hpp>

#include <cmath>
#include <deque>

namespace taut::adjoint {

using detail::StepPolynomial;

/// One step. One of no length holds a state that no step reaches or leaves, as beside a jump at t0.
template <Space S>
struct Piece {
  double origin;
  double start;  ///< from the origin
  double h;
  /// The model sees only times between these, so that it stays on its own side of a jump.
  double earliest;
  double latest;
  std::vector<int> jumps;  ///< taken just before it
  std::shared_ptr<const std::vector<double>> p;
  double* samples;
  const Piece* before;  ///< the step that leads to it with no jump, if that is still held

  double time(double theta) const {
    const double t = origin + (start + theta * h);
    return h < 0 ? std::fmin(earliest, std::fmax(t, latest)) : std::fmax(earliest, std::fmin(t, latest));
  }
};

/// A piece at one place. Differences from the first sample keep a constant exact.
struct Sampled {
  StepPolynomial at;
  double rate;
  const double* samples;
  std::ptrdiff_t size;

  template <Space S>
  Sampled(const Piece<S>& piece, double theta, int states)
      : at(theta), rate(piece.h == 0 ? 0 : 1 / piece.h), samples(piece.samples), size(states) {}

  TAUT_INLINE double value(int i) const { return samples[i] + change(at.weight, i); }
  TAUT_INLINE double slope(int i) const { return rate * change(at.slope, i); }

  TAUT_INLINE double change(const double* weights, int i) const {
    double sum = 0;
    TAUT_UNROLL
    for (int j = 1; j < StepPolynomial::nodes; ++j) sum += weights[j] * (samples[j * size + i] - samples[i]);
    return sum;
  }
};

struct KeepLargest {
  static constexpr bool elementwise = true;
  const double* y;
  double* largest;
  TAUT_INLINE void operator()(int i) const { largest[i] = Larger{}(largest[i], std::fabs(y[i])); }
};

template <Space S>
class Trajectory final : private detail::Sink {
 public:
  /// Runs the whole solve, and holds its last window.
  Trajectory(const S& space, const Reversal<S>& reversal, const Task& task)
      : space_(space),
        reversal_(reversal),
        task_(task),
        checkpoints_(task),
        largest_(space.template allocate<double>()) {
    space.for_each(pass::Fill<double>{0, largest_.data()});
    load_window(task.start.t1);
  }

  /// Moves to the window before this. False if this one began at the start.
  bool step_back() {
    if (whole_) return false;
    load_window(pieces_.front().origin + pieces_.front().start);
    return true;
  }

  /// The jumps of the first piece belong to the window before.
  const std::deque<Piece<S>>& pieces() const { return pieces_; }
  /// The largest magnitude of each component.
  const double* largest() const { return largest_.data(); }
  const Stats& stats() const { return stats_; }
  Method method() const { return method_; }

 private:
  /// Whether a double tells its start well enough for a window to end there.
  static bool can_begin(const Piece<S>& piece) {
    return piece.h != 0 && (piece.start == 0 || resolves(piece.origin + piece.start, piece.h));
  }

  void load_window(double end) {
    while (!pieces_.empty()) drop();
    whole_ = checkpoints_.rewind(end);
    sweep(end);
    while (!whole_ && !can_begin(pieces_.front())) {
      drop();
      if (pieces_.empty()) refuse_crowded_steps(end);
    }
  }

  void sweep(double end) {
    const Checkpoint from = checkpoints_.last();
    const Options options = checkpoints_.options();
    const auto engine = reversal_.engine({{from.y, from.t, task_.start.t1, from.p}, options, true});
    method_ = engine->job.method;
    if (!whole_) space_.from_host(from.y.data(), engine->edit_state(), from.y.size());  // undoes `initial`
    if (end != from.t) engine->halt_at(end);
    p_ = std::make_shared<const std::vector<double>>(from.p);
    for (long long steps = 0;; ++steps) {
      starting_ = steps == 0;
      engine->advance(*this, steps);
      const detail::Progress progress = engine->progress();
      if (!ok(progress.status)) fail(detail::explain(*engine), progress.t, progress.status, engine->stats());
      if (steps > 0) keep_step(*engine);
      take_jumps(*engine);
      if (progress.status != Status::running || (progress.t == end && end != task_.start.t1)) break;
      if (steps > 0 && checkpoints_.due() && progress.t != from.t &&
          resolves(progress.t, progress.last_step.h))
        checkpoints_.add({progress.t, detail::download(space_, engine->state(), space_.size()), *p_});
    }
    if (pieces_.empty() || !pending_.empty())
      keep_state(end, pending_.empty() ? end : std::nextafter(end, task_.start.t1), engine->state());
    stats_ += engine->stats();
  }

  void take_jumps(const detail::Engine& engine) {
    if (taken_.empty()) return;
    pending_ = std::exchange(taken_, {});
    p_ = std::make_shared<const std::vector<double>>(
        detail::download(space_, engine.job.p.data(), task_.shape.parameters));
  }

  void keep_step(detail::Engine& engine) {
    const detail::Progress progress = engine.progress();
    const StepSpan& step = progress.last_step;
    double* samples =
        add({step.origin, step.start, step.used * step.h, std::nextafter(step.origin, task_.start.t1),
             std::nextafter(progress.t, step.origin)});
    for (const double node : StepPolynomial::node) {
      engine.state_at(node * step.used, samples);
      samples += space_.size();
    }
    space_.for_each(KeepLargest{samples - space_.size(), largest_.data()});
  }

  void keep_state(double t, double seen, const double* y) {
    double* samples = add({t, 0, 0, seen, seen});
    for (std::ptrdiff_t j = 0; j < StepPolynomial::nodes; ++j)
      space_.for_each(pass::Copy<double>{y, samples + j * space_.size()});
    space_.for_each(KeepLargest{y, largest_.data()});
  }

  struct Times {
    double origin, start, h, earliest, latest;
  };

  /// Returns room for the samples of a new piece, for which the oldest may have to go.
  double* add(const Times& at) {
    for (held_ += piece_bytes(task_.shape, !pending_.empty()); held_ > checkpoints_.window_bytes(); drop())
      whole_ = false;
    if (spare_.empty()) add_slab();
    const bool joins = !pieces_.empty() && pending_.empty();
    pieces_.push_back({at.origin, at.start, at.h, at.earliest, at.latest, std::exchange(pending_, {}), p_,
                       spare_.back(), joins ? &pieces_.back() : nullptr});
    spare_.pop_back();
    return pieces_.back().samples;
  }

  /// Small pieces share an allocation.
  void add_slab() {
    const int each = StepPolynomial::nodes * space_.size();
    const int count = std::max(1, 256 / std::max(each, 1));
    slabs_.push_back(space_.resized(count * each).template allocate<double>());
    for (std::ptrdiff_t k = 0; k < count; ++k) spare_.push_back(slabs_.back().data() + k * each);
  }

  void drop() {
    held_ -= piece_bytes(task_.shape, !pieces_.front().jumps.empty());
    spare_.push_back(pieces_.front().samples);
    pieces_.pop_front();
    if (!pieces_.empty()) pieces_.front().before = nullptr;
  }

  bool row(double /*t*/, const double* /*y*/, const double* /*out*/) override { return true; }
  void event(double t, int index, int /*direction*/, const double* /*y*/) override { refuse_event(t, index); }
  void jump(double t, int index, const double* y) override {
    if (starting_ && taken_.empty()) keep_state(t, t, y);
    taken_.push_back(index);
  }

  S space_;
  const Reversal<S>& reversal_;
  const Task& task_;
  Checkpoints checkpoints_;
  std::deque<Piece<S>> pieces_;
  std::deque<ArrayOf<S, double>> slabs_;
  std::vector<double*> spare_;
  std::size_t held_ = 0;
  ArrayOf<S, double> largest_;
  std::shared_ptr<const std::vector<double>> p_;
  std::vector<int> taken_;    // since the engine last returned
  std::vector<int> pending_;  // for the next piece
  Stats stats_;
  Method method_ = Method::bdf;
  bool whole_ = false;  // the window begins at the problem's own start
  bool starting_ = false;
};

}  // namespace taut::adjoint
