// Owners of SUNDIALS objects, and what the host and GPU peers share.
#pragma once

#include <peers/sundials.hpp>
#include <taut/linalg/portability.hpp>

#include <sundials/sundials_linearsolver.h>
#include <sundials/sundials_matrix.h>
#include <sundials/sundials_nvector.h>

#include <chrono>
#include <cmath>
#include <ctime>
#include <memory>
#include <type_traits>

namespace peers {

struct Release {
  void operator()(N_Vector vector) const { N_VDestroy(vector); }
  void operator()(SUNMatrix matrix) const { SUNMatDestroy(matrix); }
  void operator()(SUNLinearSolver solver) const { SUNLinSolFree(solver); }
  void operator()(SUNContext context) const { SUNContext_Free(&context); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Throws unless a call that sets a solver up returned zero.
void check(int status);

template <class Handle>
Owned<Handle> own(Handle handle) {
  check(handle == nullptr ? -1 : 0);
  return Owned<Handle>(handle);
}

/// The calling thread's context. It prints nothing, since a failure is a result like any other.
SUNContext context();

Owned<SUNLinearSolver> krylov(const Setup& setup, N_Vector like);

/// Replaces the 2 by 2 block B, stored by rows, with the inverse of `identity` I + `scale` B.
TAUT_INLINE void invert_pair(double* block, double identity, double scale) {
  const double a = identity + scale * block[0];
  const double b = scale * block[1];
  const double c = scale * block[2];
  const double d = identity + scale * block[3];
  const double inverse = 1 / (a * d - b * c);
  block[0] = d * inverse;
  block[1] = -b * inverse;
  block[2] = -c * inverse;
  block[3] = a * inverse;
}

TAUT_INLINE void apply_pair(const double* block, const double* in, double* out) {
  const double u = in[0];
  const double v = in[1];
  out[0] = block[0] * u + block[1] * v;
  out[1] = block[2] * u + block[3] * v;
}

/// Passes once the processor time too has, so that a loaded machine cuts no peer short.
class Deadline {
 public:
  explicit Deadline(double seconds = std::numeric_limits<double>::infinity()) : limit_(seconds) {}
  bool passed() const {
    return std::chrono::duration<double>(Clock::now() - start_).count() > limit_ &&
           static_cast<double>(std::clock() - processor_start_) / CLOCKS_PER_SEC > limit_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
  double limit_;
  std::clock_t processor_start_ = std::isfinite(limit_) ? std::clock() : 0;
};

}  // namespace peers
