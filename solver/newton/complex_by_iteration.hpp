#pragma once

#include <taut/solver/methods/stepper.hpp>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

template <class Real>
struct ComplexSweep {
  Real rho_re, rho_im, relax_re, relax_im;
  const Real* b[2];
  const Real* p[2];
  Real* x[2];
  TAUT_INLINE Real operator()(int i) const {
    const Real u = x[0][i] - p[0][i];
    const Real v = x[1][i] - p[1][i];
    const Real re = b[0][i] - p[0][i] - (rho_re * u - rho_im * v);
    const Real im = b[1][i] - p[1][i] - (rho_re * v + rho_im * u);
    x[0][i] += relax_re * re - relax_im * im;
    x[1][i] += relax_re * im + relax_im * re;
    return std::abs(re) + std::abs(im);
  }
};

}  // namespace pass

/// Solves (M - gamma J) x = b for a complex gamma, given the factors of a real one of like size.
///
/// With P = inverse(M - real J) M and rho = gamma / real, the preconditioned matrix is rho + (1 - rho) P. For
/// a stable J its eigenvalues lie in the disc whose diameter joins 1 and rho, so Richardson's iteration about
/// the centre gains a factor of 2 each time, whatever the linear solver.
template <class Sys>
class ComplexByIteration {
  using Real = typename Sys::Real;

 public:
  TAUT_INLINE explicit ComplexByIteration(const Sys& system) {
    allocate_all(system, b_);
    allocate_all(system, p_);
  }

  TAUT_INLINE bool solve(Sys& system, const Point<Real>& at, Real rho_re, Real rho_im, Real* re, Real* im,
                         Real tolerance) {
    const Real square = (1 + rho_re) * (1 + rho_re) + rho_im * rho_im;
    const pass::ComplexSweep<Real> sweep{rho_re,
                                         rho_im,
                                         2 * (1 + rho_re) / square,
                                         -2 * rho_im / square,
                                         {b_[0].data(), b_[1].data()},
                                         {p_[0].data(), p_[1].data()},
                                         {re, im}};
    for (int part = 0; part < 2; ++part) {
      system.copy(sweep.x[part], b_[part].data());
      if (!system.solve(b_[part].data(), tolerance, Real(1e-3))) return false;
      system.copy(b_[part].data(), sweep.x[part]);
    }
    Real first = 0;
    for (int k = 0; k < 20; ++k) {
      for (int part = 0; part < 2; ++part) {
        system.equations.mass(at.t, at.y, at.yp, sweep.x[part], p_[part].data());
        if (!system.solve(p_[part].data(), tolerance, Real(1e-3))) return false;
      }
      const Real size = system.norm_of(sweep);
      if (k == 0) first = size;
      if (!(size > std::max(tolerance, Real(0.01) * first))) return true;
    }
    return false;
  }

 private:
  typename Sys::Array b_[2];
  typename Sys::Array p_[2];
};

}  // namespace taut
TAUT_SHARED_END
