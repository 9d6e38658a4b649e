// The Brusselator's answer at any size, by a method that shares nothing with the solvers under test: the
// five-point Laplacian is diagonal in Fourier space, where ETDRK4 (Cox & Matthews, J. Comput. Phys. 176
// (2002) 430-455) integrates it exactly. Both species diffuse alike, so one complex field u + i v carries
// them.
#pragma once

#include <peers/sundials.hpp>
#include <taut/linalg/space.hpp>

#include <numbers>

namespace bench {
namespace spectral {

struct React {
  double scale;  // of the transform back
  double* field;
  TAUT_HD void operator()(int point) const {
    const double u = scale * field[2 * point];
    const double v = scale * field[2 * point + 1];
    field[2 * point] = 1 + u * u * v - 4.4 * u;
    field[2 * point + 1] = 3.4 * u - u * u * v;
  }
};

/// What one step multiplies a mode by.
struct Weights {
  double half_decay, half_gain, first, middle, last;
};

struct Weigh {
  int points;
  double diffusion;
  double h;
  const double* sines;  // sin²(pi k / points)
  Weights* weights;

  TAUT_HD void operator()(int mode) const {
    const double z = -4 * diffusion * points * points * h * (sines[mode % points] + sines[mode / points]);
    const double half = ::expm1(z / 2);
    // phi_k(z), the sum of z^j / (j + k)!
    double phi1 = z == 0 ? 1 : half * (half + 2) / z;
    double phi2 = 0;
    double phi3 = 1;
    if (z > -0.1) {
      for (int j = 12; j > 3; --j) phi3 = 1 + phi3 * z / j;
      phi3 /= 6;
      phi2 = 0.5 + z * phi3;
    } else {
      phi2 = (phi1 - 1) / z;
      phi3 = (phi2 - 0.5) / z;
    }
    weights[mode] = {1 + half, z == 0 ? h / 2 : h * half / z, h * (phi1 - 3 * phi2 + 4 * phi3),
                     h * (2 * phi2 - 4 * phi3), h * (4 * phi3 - phi2)};
  }
};

/// Takes the reaction at one stage from `work`, and leaves there the next stage, or the step's end.
struct Stage {
  int stage;
  const Weights* weights;
  double *state, *sum, *carried, *work;

  TAUT_HD void operator()(int i) const {
    const Weights w = weights[i / 2];
    const double reaction = work[i];
    if (stage == 0) {
      sum[i] = w.half_decay * w.half_decay * state[i] + w.first * reaction;
      work[i] = w.half_decay * state[i] + w.half_gain * reaction;
      carried[i] = w.half_decay * work[i] - w.half_gain * reaction;
    } else if (stage == 3) {
      work[i] = state[i] = sum[i] + w.last * reaction;
    } else {
      sum[i] += w.middle * reaction;
      work[i] = stage == 1 ? w.half_decay * state[i] + w.half_gain * reaction
                           : carried[i] + 2 * w.half_gain * reaction;
    }
  }
};

}  // namespace spectral

/// The state at t1. `Fourier(points, field)` transforms in place, unscaled, with `forward()` and
/// `backward()`.
template <class Fourier, taut::Space S>
peers::Trajectory spectral_solution(const taut::problems::Standard<taut::problems::Brusselator2d>& standard,
                                    int steps = 200) {
  const auto& problem = standard.problem;
  const int points = problem.model.points;
  const S values(problem.model.size);
  const S modes(points * points);
  auto state = values.template allocate<double>();
  auto sum = values.template allocate<double>();
  auto carried = values.template allocate<double>();
  auto work = values.template allocate<double>();
  auto weights = modes.template allocate<spectral::Weights>();
  auto sines = S(points).template allocate<double>();
  std::vector<double> table;
  for (int k = 0; k < points; ++k) table.push_back(std::pow(std::sin(std::numbers::pi * k / points), 2));
  values.from_host(table.data(), sines.data(), table.size());

  const Fourier fourier(points, work.data());
  values.from_host(problem.y0.data(), work.data(), problem.y0.size());
  fourier.forward();
  values.for_each(taut::pass::Copy<double>{work.data(), state.data()});
  // Steps start short, while the kinks of the initial state are smoothed out.
  const auto time = [&](int k) { return problem.t1 * std::pow(1.0 * k / steps, 2); };
  for (int k = 0; k < steps; ++k) {
    modes.for_each(
        spectral::Weigh{points, problem.p[0], time(k + 1) - time(k), sines.data(), weights.data()});
    for (int stage = 0; stage < 4; ++stage) {
      fourier.backward();
      modes.for_each(spectral::React{1.0 / modes.size(), work.data()});
      fourier.forward();
      values.for_each(
          spectral::Stage{stage, weights.data(), state.data(), sum.data(), carried.data(), work.data()});
    }
  }
  fourier.backward();

  peers::Trajectory exact{problem.y0.size(), {problem.t1}, problem.y0};
  values.to_host(work.data(), exact.values.data(), exact.size);
  for (double& value : exact.values) value /= modes.size();
  if (!(standard.error(exact) < 1e-8))
    throw std::runtime_error("the spectral solution misses the published values");
  return exact;
}

}  // namespace bench
