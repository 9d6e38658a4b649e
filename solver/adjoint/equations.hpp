// The adjoint equations and their Newton system, as the driver takes them.
#pragma once

#include <taut/solver/adjoint/transposes.hpp>
#include <taut/solver/model/table.hpp>

TAUT_SHARED_BEGIN
namespace taut::adjoint {

/// Pieces with no jump among them. A place is a distance from the origin of the first, so that it resolves
/// whatever the forward solve did after a jump.
template <Space S>
struct Segment {
  const std::deque<Piece<S>>& pieces;
  int first;
  int last;
  double sign;
  std::vector<double> starts;

  Segment(const std::deque<Piece<S>>& window, int from, int to, double direction)
      : pieces(window), first(from), last(to), sign(direction) {
    for (int k = first; k <= last; ++k) starts.push_back(place(pieces[k].origin) + sign * pieces[k].start);
  }

  double place(double t) const { return sign * (t - pieces[first].origin); }
  double start(int k) const { return starts[k - first]; }
  double end() const { return start(last) + std::abs(pieces[last].h); }

  /// The last piece that starts at or before s.
  int find(double s, int near) const {
    while (near < last && start(near + 1) <= s) ++near;
    while (near > first && start(near) > s) --near;
    return near;
  }

  double theta(int k, double s) const {
    return pieces[k].h == 0 ? 0 : std::clamp((s - start(k)) / std::abs(pieces[k].h), 0.0, 1.0);
  }
};

/// The linear model M y' = B y, whose parameters are the entries of B and then those of M.
template <bool implicit>
struct Frozen {
  int size;
  Table<int> starts;
  Table<int> columns;

  template <class Y, class P>
  TAUT_FN Scalar<Y> row(int i, Scalar<Y> /*t*/, Y y, P p) const {
    return times(i, y, p, 0);
  }

  template <class Y, class P>
    requires implicit
  TAUT_FN Scalar<Y> mass_row(int i, Scalar<Y> /*t*/, Y y, P p) const {
    return times(i, y, p, columns.size());
  }

  template <class Y, class P>
  TAUT_FN Scalar<Y> times(int i, const Y& y, const P& p, int first) const {
    Scalar<Y> sum = 0;
    for (int k = starts[i]; k < starts[i + 1]; ++k) sum += p[first + k] * y[columns[k]];
    return sum;
  }
};

/// out = gamma forcing - z, leaving out the `first` components of z, which a mass matrix multiplies.
struct Force {
  static constexpr bool elementwise = true;
  double gamma;
  const double* forcing;
  const double* z;
  int first;
  double* out;
  TAUT_FN void operator()(int i) const { out[i] = gamma * forcing[i] - (i < first ? 0 : z[i]); }
};

/// What lasts from one backward solve to the next.
template <Device D>
class Linear {
 public:
  using S = detail::HomeSpace<D>;

  Shape shape;
  S space;  ///< of the backward state
  Transposes<S> matrices;

  Linear(Reversal<S>& reversal, const Task& task, D device)
      : shape(task.shape),
        space(detail::Home<D>::space(shape.backward_size(), device)),
        matrices(space.resized(shape.states), reversal, task),
        options_(task.options.linear) {
    if (options_.preconditioner == Preconditioner::user) options_.preconditioner = Preconditioner::automatic;
  }

  /// With an `impulse`, that stands in for the loss's integrands, and time stands still.
  void enter(const Segment<S>& segment, const double* impulse) {
    segment_ = &segment;
    impulse_ = impulse;
    piece_ = std::clamp(piece_, segment.first, segment.last);
    at_ = std::numeric_limits<double>::quiet_NaN();
  }

  bool has_impulse() const { return impulse_ != nullptr; }

  void move_to(double s) {
    if (s == at_) return;
    at_ = s;
    piece_ = segment_->find(s, piece_);
    matrices.move_to(segment_->pieces[piece_], segment_->theta(piece_, s), !has_impulse());
  }

  void defect(double s, const double* y, const double* z, double gamma, double* out) {
    move_to(s);
    const int n = shape.states;
    space.for_each(Force{gamma, has_impulse() ? impulse_ : matrices.forcing(), z,
                         z == nullptr ? space.size() : (shape.implicit ? n : 0), out});
    matrices.state().add_product(gamma, y, out);
    matrices.add_to_gradient(gamma, y, out + n);
    if (z != nullptr) matrices.mass().add_product(-1, z, out);
  }

  void mass(double s, const double* v, double* out) {
    move_to(s);
    space.for_each(pass::Copy<double>{v, out});
    if (!shape.implicit) return;
    space.resized(shape.states).for_each(pass::Fill<double>{0, out});
    matrices.mass().add_product(1, v, out);
  }

  void linearize(const Point<double>& at, Stats& stats) {
    move_to(at.t);
    const CsrMatrix<double, S>& state = matrices.state().matrix();
    if (pattern_ != state.shared_pattern()) renew(state);
    const S entries = matrices.state().entries();
    entries.for_each(pass::Copy<double>{state.values(), entries_.data()});
    if (shape.implicit)
      entries.for_each(
          pass::Copy<double>{matrices.mass().matrix().values(), entries_.data() + entries.size()});
    newton_->linearize(entries_.data(), at, stats);
  }

  Reuse reuse() const { return newton_ ? newton_->reuse() : Reuse::jacobian; }

  bool factor(double gamma, Stats& stats) {
    gamma_ = gamma;
    return newton_->factor(gamma, stats);
  }

  /// The gradient and the integral enter no equation, so they follow from the adjoint.
  bool solve(double* b, const Accuracy<double>& accuracy, Stats& stats) {
    if (!newton_->solve(b, accuracy, stats)) return false;
    matrices.add_to_gradient(gamma_, b, b + shape.states);
    return true;
  }

 private:
  void renew(const CsrMatrix<double, S>& state) {
    pattern_ = state.shared_pattern();
    const std::vector<double> entries(pattern_->indices().size() * (shape.implicit ? 2 : 1));
    entries_ = detail::upload(space, entries);
    const auto make = [&, this]<bool implicit>(const Frozen<implicit>& model) {
      newton_ =
          make_newton(space.resized(shape.states), detail::Home<D>::place(model), {entries, options_, false});
    };
    if (shape.implicit) {
      make(Frozen<true>{shape.states, pattern_->starts(), pattern_->indices()});
    } else {
      make(Frozen<false>{shape.states, pattern_->starts(), pattern_->indices()});
    }
  }

  LinearOptions options_;
  const Segment<S>* segment_ = nullptr;
  const double* impulse_ = nullptr;
  int piece_ = 0;
  double at_ = 0;
  double gamma_ = 0;
  std::shared_ptr<const SparsePattern> pattern_;
  ArrayOf<S, double> entries_;
  std::unique_ptr<ErasedNewton<S>> newton_;
};

/// Gives Linear the face of Equations.
template <Device D>
struct AdjointEquations {
  using Real = double;
  using StateSpace = detail::HomeSpace<D>;
  using EventSpace = StateSpace;
  using OutputSpace = StateSpace;
  static constexpr bool may_be_implicit = true;
  static constexpr bool may_have_events = false;

  StateSpace space;
  Linear<D>* model;
  View<double> p{};

  bool implicit() const { return model->shape.implicit; }
  /// An impulse asks for the slope, which consistent values then hold to their tolerance too.
  bool fully_implicit() const { return model->has_impulse(); }
  static bool has_indices() { return false; }
  OutputSpace output_space() const { return space.resized(0); }

  void defect(double s, const double* y, const double* z, double gamma, double* out) const {
    model->defect(s, y, z, gamma, out);
  }
  void rhs(double s, const double* y, double* out) const { model->defect(s, y, nullptr, 1, out); }
  void mass(double s, const double* /*y*/, const double* /*yp*/, const double* v, double* out) const {
    model->mass(s, v, out);
  }

  void time_derivative(double s, double nearby, const double* y, const double* yp, double* out) const {
    auto other = space.template allocate<double>();
    if (model->has_impulse()) {
      // With -B yp here, the slope that has been found stays as it is.
      space.for_each(pass::Fill<double>{0, out});
      rhs(s, out, other.data());
      rhs(s, yp, out);
      space.for_each(pass::Combine<double>{1, other.data(), -1, out, out});
      return;
    }
    const double rate = nearby == s ? 0 : 1 / (nearby - s);
    defect(nearby, y, yp, 1, other.data());
    defect(s, y, yp, 1, out);
    space.for_each(pass::Combine<double>{rate, other.data(), -rate, out, out});
  }

  static void initial(double* /*y*/) {}
  static void on_jump(int /*k*/, double /*s*/, double* /*y*/) {}
  static void outputs(double /*s*/, const double* /*y*/, double* /*out*/) {}
};

/// And that of a NewtonSystem.
template <Device D>
struct AdjointNewton {
  Linear<D>* linear;

  void linearize(const Linear<D>* /*model*/, View<double> /*p*/, const Point<double>& at,
                 Stats& stats) const {
    linear->linearize(at, stats);
  }
  bool factor(double gamma, Stats& stats) const { return linear->factor(gamma, stats); }
  bool solve(double* b, const Accuracy<double>& accuracy, Stats& stats) const {
    return linear->solve(b, accuracy, stats);
  }
  Reuse reuse() const { return linear->reuse(); }
};

}  // namespace taut::adjoint
TAUT_SHARED_END
