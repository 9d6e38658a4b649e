// The matrices of the adjoint equations at one point of the forward solution. With s the distance from the
// start of a segment, and dt = sign ds, they are
//
//   M^T dl/ds = -sign (J^T l + dq/dy) - dM^T/ds l,   dg/ds = -sign (df/dp^T l + dq/dp),   dQ/ds = -sign q
//
// for the adjoint l, the gradient g and the integral Q (Cao, Li, Petzold and Serban, SIAM J. Sci. Comput. 24
// (2003) 1076-1089).
#pragma once

#include <taut/linalg/sparse_products.hpp>
#include <taut/solver/adjoint/moving_entries.hpp>
#include <taut/solver/adjoint/trajectory.hpp>
#include <taut/solver/newton/sparse_jacobian.hpp>

namespace taut::adjoint {

struct Interpolate {
  static constexpr bool elementwise = true;
  Sampled here;
  double* y;
  double* yp;
  TAUT_INLINE void operator()(int i) const {
    y[i] = here.value(i);
    if (yp != nullptr) yp[i] = here.slope(i);
  }

  template <class Run>
  void cases(const Run& run) const {
    if (yp != nullptr) return run(*this);
    run(Interpolate{here, y, nullptr});
  }
};

/// Makes y' continuous from step to step, since the jumps of an M that depends on it would add up unseen.
struct JoinSlopes {
  static constexpr bool elementwise = true;
  Sampled left;
  Sampled right;
  double share;
  double* yp;
  TAUT_INLINE void operator()(int i) const { yp[i] += share * (left.slope(i) - right.slope(i)); }
};

struct Gather {
  const int* slots;
  const double* joint;
  double factor;
  double* out;
  TAUT_FN double value(int k) const { return slots[k] < 0 ? 0 : factor * joint[slots[k]]; }
  TAUT_FN void operator()(int k) const { out[k] = value(k); }
};

struct CountChanges {
  Gather gather;
  TAUT_FN int operator()(int k) const { return gather.value(k) != gather.out[k] ? 1 : 0; }
};

struct AddChange {
  Gather gather;
  double weight;
  double* sum;
  TAUT_FN void operator()(int k) const { sum[k] += weight * (gather.value(k) - gather.out[k]); }
};

struct Range {
  int first;
  int count;
};

inline SparsePattern transposed_part(const SparsePattern& whole, Range rows, Range columns) {
  std::vector<SparsePattern::Position> positions;
  for (int i = 0; i < rows.count; ++i) {
    for (const int j : whole.row(rows.first + i)) {
      if (j >= columns.first && j < columns.first + columns.count)
        positions.push_back({j - columns.first, i});
    }
  }
  return {columns.count, rows.count, positions};
}

/// The transpose of a part of the joint Jacobian, on a pattern that may be wider.
template <Space S>
class Block {
 public:
  Block() = default;
  Block(const S& space, const SparsePattern& joint, int first_row, int first_column, SparsePattern pattern)
      : matrix_(std::move(pattern), space) {
    std::vector<int> slots;
    slots.reserve(static_cast<std::size_t>(matrix_.nonzeros()));
    for (int j = 0; j < matrix_.rows(); ++j) {
      for (const int i : matrix_.pattern().row(j))
        slots.push_back(joint.find(first_row + i, first_column + j));
    }
    slots_ = detail::upload(space, slots);
  }

  const CsrMatrix<double, S>& matrix() const { return matrix_; }
  double* values() { return matrix_.values(); }
  S entries() const { return matrix_.space().resized(matrix_.nonzeros()); }
  Gather gather(const double* joint, double factor) { return {slots_.data(), joint, factor, values()}; }

  /// out += factor A x
  void add_product(double factor, const double* x, double* out) const {
    if (matrix_.nonzeros() > 0)
      detail::compute<double>(matrix_, {detail::SparseLayout::vector, 1, factor, x, 1, out});
  }

 private:
  CsrMatrix<double, S> matrix_;
  ArrayOf<S, int> slots_;
};

template <Space S>
class Transposes {
 public:
  Transposes(const S& space, Reversal<S>& reversal, const Task& task)
      : space_(space),
        reversal_(reversal),
        shape_(task.shape),
        sign_(task.start.t1 < task.start.t0 ? -1 : 1),
        point_(filled(shape_.joint_size(), 0)),
        weight_(filled(shape_.joint_size(), 1e6)),
        ones_(filled(shape_.integrals, 1)),
        forcing_(filled(shape_.backward_size(), 0)),
        joint_(space.resized(shape_.joint_size()), reversal.joint(), shape_.parameters),
        max_entries_(std::min((std::size_t{1} << 24U) + std::size_t{256} * shape_.joint_size(),
                              std::size_t{1} << 29U)),
        jacobian_(max_entries_, newton::Checks::where_it_branches) {}

  /// Without `moving`, dM/ds is left out.
  void move_to(const Piece<S>& piece, double theta, bool moving) {
    while (!try_move_to(piece, theta, moving)) {
    }
    if (shape_.integrals == 0) return;
    space_.resized(shape_.backward_size())
        .for_each(Start{shape_, -sign_ * reversal_.integrand(site()), forcing_.data()});
    by_loss_.add_product(1, ones_.data(), forcing_.data());
  }

  /// Moves y alone.
  void interpolate(const Piece<S>& piece, double theta) {
    const int n = shape_.states;
    t_ = piece.time(theta);
    if (p_ != piece.p) space_.from_host(piece.p->data(), point_.data() + n, piece.p->size());
    p_ = piece.p;
    double* yp = shape_.implicit ? point_.data() + n + shape_.parameters : nullptr;
    space_.for_each(Interpolate{{piece, theta, n}, point_.data(), yp});
    if (shape_.residual && piece.before != nullptr)
      space_.for_each(JoinSlopes{{*piece.before, 1, n}, {piece, 0, n}, 1 - theta, yp});
  }

  newton::Site site() const {
    return {t_, point_.data(), nullptr, {point_.data() + shape_.states, shape_.parameters}};
  }

  /// What multiplies l in its own equations, and M^T on the same pattern.
  const Block<S>& state() const { return by_state_; }
  const Block<S>& mass() const { return mass_; }
  /// What multiplies l in the equations of the gradient, apart from a model's `vjp`.
  const Block<S>& parameters() const { return by_parameters_; }
  /// The terms without l, for the whole backward state.
  const double* forcing() const { return forcing_.data(); }

  /// Adds `factor` times the terms with l to the equations of the gradient.
  void add_to_gradient(double factor, const double* adjoint, double* out) {
    by_parameters_.add_product(factor, adjoint, out);
    reversal_.add_vjp(site(), adjoint, -sign_ * factor, out);
  }

  /// The joint Jacobian.
  CsrView<double> joint() const {
    return {jacobian_.matrix().starts(), jacobian_.matrix().indices(),
            jacobian_.values(newton::Part::jacobian)};
  }

  struct Start {
    Shape shape;
    double integrand;
    double* forcing;
    TAUT_FN void operator()(int i) const {
      forcing[i] = i == shape.states + shape.parameters ? integrand : 0;
    }
  };

 private:
  ArrayOf<S, double> filled(int size, double value) const {
    auto array = space_.resized(size).template allocate<double>();
    space_.resized(size).for_each(pass::Fill<double>{value, array.data()});
    return array;
  }

  /// False if the pattern has grown, and with it the blocks are new.
  bool assemble(const Piece<S>& piece, double theta) {
    using Outcome = typename newton::SparseJacobian<S>::Outcome;
    interpolate(piece, theta);
    Stats unused;
    joint_.follow(site().p.data(), {t_, point_.data(), nullptr, weight_.data()});
    if (moving_ && p_ == assembled_p_) {
      moving_->assemble(joint_, jacobian_.loose_values());
      return true;
    }
    assembled_p_ = p_;
    const Outcome outcome = jacobian_.assemble(joint_, unused);
    if (outcome == Outcome::too_dense) refuse_dense_derivatives(max_entries_);
    if (outcome == Outcome::new_pattern) lay_out();
    return outcome == Outcome::same_pattern;
  }

  void lay_out() {
    const SparsePattern& whole = jacobian_.matrix().pattern();
    const auto [n, parameters, integrals, implicit, residual] = shape_;
    SparsePattern square = transposed_part(whole, {0, n}, {0, n});
    if (implicit) {
      square = newton::unite(square, transposed_part(whole, {0, n}, {n + parameters, n}));
      mass_ = Block(space_, whole, 0, n + parameters, square);
    }
    by_state_ = Block(space_, whole, 0, 0, std::move(square));
    by_parameters_ = Block(space_, whole, 0, n, transposed_part(whole, {0, n}, {n, parameters}));
    by_loss_ = Block(space_, whole, n, 0, transposed_part(whole, {n, integrals}, {0, n + parameters}));
    // A GPU computes all entries sooner than its host could sort them.
    if (OnHost<S> && jacobian_.loose_values() != nullptr) moving_.emplace(joint_, whole, reversal_);
  }

  bool try_move_to(const Piece<S>& piece, double theta, bool moving) {
    assemble(piece, theta);
    const double* values = joint().values;
    for (Block<S>* block : {&by_state_, &by_parameters_, &by_loss_})
      block->entries().for_each(block->gather(values, -sign_));
    if (!shape_.implicit || (mass_is_steady_ && !mass_has_changed())) return true;
    mass_is_steady_ = false;
    mass_.entries().for_each(mass_.gather(values, -1));
    if (!moving || piece.h == 0) return true;

    // dM/ds, from a parabola through two more points of the piece.
    constexpr double reach = 1e-3;
    const double a = theta < reach ? 2 * reach : -reach;
    const double b = theta > 1 - reach ? -2 * reach : reach;
    bool changes = false;
    for (const auto& [near, other] : {std::pair(a, b), std::pair(b, a)}) {
      if (!assemble(piece, theta + near)) return false;
      changes = changes || mass_has_changed();
      const double weight = other / (near * (other - near) * std::abs(piece.h));
      mass_.entries().for_each(AddChange{mass_.gather(joint().values, -1), -weight, by_state_.values()});
    }
    mass_has_varied_ = mass_has_varied_ || changes;
    mass_is_steady_ = !mass_has_varied_;
    interpolate(piece, theta);
    return true;
  }

  bool mass_has_changed() {
    return mass_.entries().reduce(0, Sum{}, CountChanges{mass_.gather(joint().values, -1)}) > 0;
  }

  S space_;
  Reversal<S>& reversal_;
  Shape shape_;
  double sign_;
  double t_ = 0;
  std::shared_ptr<const std::vector<double>> p_;
  ArrayOf<S, double> point_;  // the joint state
  ArrayOf<S, double> weight_;
  ArrayOf<S, double> ones_;
  ArrayOf<S, double> forcing_;
  newton::Linearization<S> joint_;
  std::size_t max_entries_;
  newton::SparseJacobian<S> jacobian_;
  std::optional<MovingEntries<S>> moving_;
  std::shared_ptr<const std::vector<double>> assembled_p_;
  Block<S> by_state_;
  Block<S> by_parameters_;
  Block<S> by_loss_;
  Block<S> mass_;
  bool mass_is_steady_ = false;
  bool mass_has_varied_ = false;  // within any step
};

}  // namespace taut::adjoint
