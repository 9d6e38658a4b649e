// What is known of a standard problem besides its equations.
#pragma once

#include <taut/solver/options.hpp>
#include <taut/solver/problem.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <vector>

namespace taut::problems {

/// Values of some components at some times, good to nine digits or more.
struct Reference {
  std::vector<int> components{};
  std::vector<double> times{};
  std::vector<double> values{};  ///< a row of `components` for each time

  double value(std::size_t k, std::size_t c) const { return values[k * components.size() + c]; }
};

struct Description {
  std::string name{};
  std::string summary{};
  std::vector<std::string> parameters{};
  /// The size below which a component's error counts absolutely, that is atol / rtol: one for all, or one
  /// each.
  std::vector<double> floors{1.0};
  double largest_atol = std::numeric_limits<double>::infinity();
  Reference reference{};
  std::vector<double> event_times{};  ///< by event index
  std::vector<double> slope0{};       ///< a DAE's consistent y'(t0), for solvers that cannot find it

  double floor_of(int i) const { return floors[floors.size() == 1 ? 0 : static_cast<std::size_t>(i)]; }

  /// The absolute tolerance that goes with `rtol`.
  Tolerance atol(double rtol) const {
    std::vector<double> each = floors;
    for (double& entry : each) entry = std::min(entry * rtol, largest_atol);
    return each.size() == 1 ? Tolerance(each[0]) : Tolerance(each);
  }

  /// Options for a solve that reports the reference times.
  Options options(double rtol) const {
    return {.rtol = rtol, .atol = atol(rtol), .save_at = reference.times};
  }

  /// The largest |y - reference| / (floor + |reference|). Infinite if `solution` lacks a reference time.
  template <class Solution>
  double error(const Solution& solution) const {
    double worst = 0;
    for (std::size_t k = 0; k < reference.times.size(); ++k) {
      const auto found = std::find(solution.t.begin(), solution.t.end(), reference.times[k]);
      if (found == solution.t.end()) return std::numeric_limits<double>::infinity();
      const auto row = static_cast<std::size_t>(found - solution.t.begin());
      for (std::size_t c = 0; c < reference.components.size(); ++c) {
        const int i = reference.components[c];
        const double exact = reference.value(k, c);
        const double scaled = std::abs(solution.y(row, i) - exact) / (floor_of(i) + std::abs(exact));
        if (std::isnan(scaled)) return std::numeric_limits<double>::infinity();
        worst = std::max(worst, scaled);
      }
    }
    return worst;
  }
};

template <class Model>
struct Standard : Description {
  Problem<Model> problem;
};

}  // namespace taut::problems
