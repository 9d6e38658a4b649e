// The transform that `spectral_solution` takes on the host.
#pragma once

#include <fftw3.h>

#include <memory>

namespace bench {

class Fftw {
 public:
  Fftw(int points, double* field)
      : forward_(plan(points, field, FFTW_FORWARD)), backward_(plan(points, field, FFTW_BACKWARD)) {}
  void forward() const { fftw_execute(forward_.get()); }
  void backward() const { fftw_execute(backward_.get()); }

 private:
  using Plan = std::unique_ptr<fftw_plan_s, void (*)(fftw_plan)>;
  static Plan plan(int points, double* field, int sign) {
    auto* complex = reinterpret_cast<fftw_complex*>(field);
    return {fftw_plan_dft_2d(points, points, complex, complex, sign, FFTW_MEASURE), fftw_destroy_plan};
  }
  Plan forward_;
  Plan backward_;
};

}  // namespace bench
