// The Newton system of a model with tangents and integrals. Its matrix is block triangular, with the model's
// own on the diagonal, so one factorization serves every block. The blocks below the diagonal are second
// derivatives, which nested dual numbers apply without forming them.
#pragma once

#include <taut/solver/newton/make_newton.hpp>
#include <taut/solver/tangent/tangent.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace tangent {

struct AddSlope {
  double factor;
  double* out;
  TAUT_FN void operator()(int i, const ad::Dual<double>& f) const {
    if (std::isfinite(f.slope)) out[i] += factor * f.slope;
  }
};

}  // namespace tangent

/// `Inner` is the Newton system of the model alone. The others are as for TangentEquations.
template <Space S, Space I, class Held, class P, class Inner>
class TangentNewton {
  using M = decltype(std::remove_cvref_t<Held>::model);
  using Dual = ad::Dual<double>;
  using Moving = ad::Moving<double>;
  using Still = View<const double>;

 public:
  TAUT_INLINE TangentNewton(const S& space, const std::remove_cvref_t<Held>& tangent, Inner&& inner)
      : space_(space),
        tangent_(tangent),
        inner_(std::move(inner)),
        runner_(tangent::block_space<I>(space, tangent.blocks()), tangent.model) {
    allocate_on<double>(space, y_);
    if constexpr (FullyImplicit<M>) allocate_on<double>(space, yp_);
  }

  TAUT_INLINE Reuse reuse() const { return inner_.reuse(); }

  template <class Unused>
  TAUT_INLINE void linearize(const Unused& /*model*/, const P& p, const Point<double>& at, Stats& stats) {
    inner_.linearize(tangent_.model, ad::Prefix<P>{p, tangent_.parameters}, at, stats);
    t_ = at.t;
    p_ = p;
    space_.for_each(pass::Copy<double>{at.y, y_.data()});
    if constexpr (FullyImplicit<M>) space_.for_each(pass::Copy<double>{at.yp, yp_.data()});
  }

  TAUT_INLINE bool factor(double gamma, Stats& stats) {
    gamma_ = gamma;
    return inner_.factor(gamma, stats);
  }

  TAUT_INLINE bool solve(double* x, const Accuracy<double>& accuracy, Stats& stats) {
    const Blocks b = tangent_.blocks();
    if (!inner_.solve(x, accuracy, stats)) return false;
    couple(x);
    int k = 1;
    if constexpr (OnHost<S>) {
      while (k < b.directions && inner_.solve_two(x + b.at(k), x + b.at(k + 1))) k += 2;
    }
    for (; k <= b.directions; ++k) {
      const Accuracy<double> own{accuracy.weight + b.at(k), accuracy.absolute, accuracy.relative};
      if (!inner_.solve(x + b.at(k), own, stats)) return false;
    }
    if constexpr (member::Has<M, member::Integrand>) integrate(x);
    return true;
  }

 private:
  /// Adds to each tangent's right-hand side what the change x of the state does to its equations.
  TAUT_FLATTEN void couple(double* x) {
    const Blocks b = tangent_.blocks();
    const int n = b.states;
    const M& model = tangent_.model;
    for (int k = 1; k <= b.directions; ++k) {
      const Still slope(y_.data() + b.at(k), n);
      double* own = x + b.at(k);
      if constexpr (FullyImplicit<M>) {
        const auto y = ad::zip(newton::Drifting{y_.data(), x, gamma_, n}, slope);
        const auto yp = ad::zip(Moving{yp_.data(), x, n}, Still(yp_.data() + b.at(k), n));
        runner_.template slopes<member::Residual>(model, tangent::along(b, k, t_, y, p_, yp),
                                                  tangent::AddSlope{-1, own});
      } else {
        runner_.template slopes<member::Rhs>(
            model, tangent::along(b, k, t_, ad::zip(Moving{y_.data(), x, n}, slope), p_),
            tangent::AddSlope{gamma_, own});
        if constexpr (HasMass<M>) {
          runner_.template run<member::Mass>(model,
                                             tangent::along(b, k, t_, ad::constants<Dual>(Still(x, n)), p_),
                                             tangent::AddSlope{-1, own});
        }
      }
    }
  }

  /// The integrals enter no equation, so they follow from the rest.
  TAUT_INLINE void integrate(double* x) {
    const Blocks b = tangent_.blocks();
    const Moving y{y_.data(), x, b.states};
    runner_.template run<member::Integrand>(tangent_.model, tangent::values(b, t_, y, p_),
                                            tangent::AddSlope{gamma_, x + b.states});
    for (int k = 1; k <= b.directions; ++k) {
      const Moving slope{y_.data() + b.at(k), x + b.at(k), b.states};
      runner_.template slopes<member::Integrand>(tangent_.model,
                                                 tangent::along(b, k, t_, ad::zip(y, slope), p_),
                                                 tangent::AddSlope{gamma_, x + b.at(k) + b.states});
    }
  }

  S space_;
  Held tangent_;
  Inner inner_;
  tangent::Runner<I, M> runner_;
  ArrayOf<S, double> y_;
  ArrayOf<std::conditional_t<StaticSpace<S> && !FullyImplicit<M>, FixedSpace<0>, S>, double> yp_;
  P p_{};
  double t_ = 0;
  double gamma_ = 0;
};

}  // namespace taut
TAUT_SHARED_END
