// The absolute tolerances of the backward state. They follow the adjoint's own size, so that they suit a loss
// in any units.
#pragma once

#include <taut/solver/adjoint/transposes.hpp>
#include <taut/solver/system.hpp>

namespace taut::adjoint {

/// The largest magnitudes seen.
struct Peaks {
  double adjoint;
  double derivative;  ///< of the loss by y, which is M^T times the adjoint
  double influence;   ///< that times y
  double gradient;    ///< times the length of its parameter

  TAUT_FN static Peaks merge(const Peaks& a, const Peaks& b) {
    const Larger larger;
    return {larger(a.adjoint, b.adjoint), larger(a.derivative, b.derivative),
            larger(a.influence, b.influence), larger(a.gradient, b.gradient)};
  }
};

/// The largest entry in each row of M.
struct MassSize {
  CsrView<double> joint;
  int first_column;
  bool implicit;

  TAUT_INLINE double operator()(int i) const {
    if (!implicit) return 1;
    double size = 0;
    for (int k = joint.starts[i]; k < joint.starts[i + 1]; ++k) {
      if (joint.indices[k] >= first_column) size = Larger{}(size, std::fabs(joint.values[k]));
    }
    return size;
  }
};

/// A change of a parameter that is small beside its effect. It is |p|, or more where p is too near zero to
/// matter.
struct Length {
  CsrView<double> by_parameters;
  const double* p;
  const double* largest;
  const double* least;
  double span;
  double* effect;  ///< the largest seen of a unit of p on y, relative to y, over the interval

  TAUT_INLINE double operator()(int j) const {
    // A sample of the entries can only lengthen it, and keeps a parameter that acts everywhere cheap.
    const int first = by_parameters.starts[j];
    const int count = by_parameters.starts[j + 1] - first;
    for (int k = first; k < first + count; k += count / 8 + 1) {
      const int i = by_parameters.indices[k];
      effect[j] = Larger{}(effect[j], span * std::fabs(by_parameters.values[k]) / (largest[i] + least[i]));
    }
    if (p[j] == 0) return effect[j] > 0 ? Smaller{}(1 / effect[j], 1e8) : 1;
    return Larger{}(std::fabs(p[j]), effect[j] > 1 ? 1 / effect[j] : 1);
  }
};

struct FindPeaks {
  Shape shape;
  const double* state;
  const double* y;
  const double* least;
  MassSize mass;
  Length length;
  double* lengths;

  TAUT_INLINE Peaks operator()(int i) const {
    const double size = std::fabs(state[i]);
    if (i < shape.states) return {size, size * mass(i), size * mass(i) * (std::fabs(y[i]) + least[i]), 0};
    const int j = i - shape.states;
    lengths[j] = j < shape.parameters ? length(j) : 1;
    return {0, 0, 0, j < shape.parameters ? size * lengths[j] : 0};
  }
};

struct SetTolerance {
  Peaks allowed;
  double floor;  ///< in the units of the loss
  int states;
  const double* largest;
  const double* least;
  const double* lengths;
  MassSize mass;
  double* atol;

  TAUT_INLINE void operator()(int i) const {
    if (i >= states) {
      atol[i] = Larger{}(allowed.gradient, floor) / lengths[i - states];
      return;
    }
    const double y = largest[i] + least[i];
    const double size = mass(i);
    atol[i] = size > 0 ? Larger{}(floor / y, Smaller{}(allowed.derivative, allowed.influence / y)) / size
                       : Larger{}(floor / y, allowed.adjoint);
  }
};

/// The backward solve is by `bdf`, which needs a tighter tolerance to be as accurate as these two methods.
inline double backward_rtol(Method forward, double rtol) {
  const bool sharp = forward == Method::radau5 || forward == Method::rodas5p;
  return sharp ? std::max(rtol / 10, std::min(rtol, 1e-12)) : rtol;
}

template <Space S>
class Scales {
 public:
  Scales(const S& space, const Task& task, const Transposes<S>& matrices, const Trajectory<S>& forward)
      : space_(space),
        shape_(task.shape),
        rtol_(backward_rtol(forward.method(), task.options.rtol)),
        span_(std::abs(task.start.t1 - task.start.t0)),
        matrices_(matrices),
        largest_(forward.largest()),
        effects_(detail::upload(space, std::vector<double>(task.start.p.size() + 1))),
        lengths_(effects_),
        atol_(space.template allocate<double>()) {
    std::vector<double> least;
    for (int i = 0; i < shape_.states; ++i) {
      const double atol = std::max(task.options.atol[static_cast<std::size_t>(i)], 1e-100);
      floor_ = std::min(floor_, atol);
      least.push_back(atol / task.options.rtol);
    }
    least_ = detail::upload(space, least);
  }

  Tolerances<double> tolerances() const { return {rtol_, 0, atol_.data()}; }

  void follow_adjoint(const double* adjoint) { tune(adjoint, shape_.implicit, 1e-2 * rtol_); }
  /// For the linear solves that bring an impulse into a DAE's adjoint, which only rounding limits.
  void follow_impulse(const double* derivative) { tune(derivative, false, 1e-4); }

 private:
  void tune(const double* values, bool through_mass, double share) {
    const auto mass = [this](bool implicit) {
      return MassSize{matrices_.joint(), shape_.states + shape_.parameters, implicit};
    };
    const newton::Site at = matrices_.site();
    const Length length{
        matrices_.parameters().matrix().view(), at.p.data(), largest_, least_.data(), span_, effects_.data()};
    peaks_ = space_.reduce(
        peaks_, Merge{},
        FindPeaks{shape_, values, at.y, least_.data(), mass(through_mass), length, lengths_.data()});
    // An integral starts from zero, where nothing but atol can tell what is small.
    const double floor = shape_.integrals > 0 || peaks_.influence == 0 ? floor_ : 0;
    const double gradient = std::clamp(peaks_.gradient, 1e-3 * peaks_.influence, peaks_.influence);
    const Peaks allowed{share * peaks_.adjoint, share * peaks_.derivative, share * peaks_.influence,
                        share * gradient};
    space_.for_each(SetTolerance{allowed, floor, shape_.states, largest_, least_.data(), lengths_.data(),
                                 mass(shape_.implicit), atol_.data()});
  }

  S space_;
  Shape shape_;
  double rtol_;
  double span_;
  const Transposes<S>& matrices_;
  const double* largest_;
  ArrayOf<S, double> least_;  // of y, where rtol gives way to atol
  ArrayOf<S, double> effects_;
  ArrayOf<S, double> lengths_;
  ArrayOf<S, double> atol_;
  double floor_ = std::numeric_limits<double>::max();
  Peaks peaks_{};
};

}  // namespace taut::adjoint
