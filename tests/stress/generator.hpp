// Seeded random problems with known solutions.
#pragma once

#include <stress/system.hpp>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

namespace stress {

/// The standard's distributions differ between libraries, and a seed must name one problem.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}
  double between(double low, double high) {
    return low + (high - low) * static_cast<double>(engine_() >> 11U) * 0x1p-53;
  }
  double decades(double low, double high) { return std::pow(10, between(low, high)); }
  int below(int count) { return static_cast<int>(between(0, count)); }
  bool chance(double p) { return between(0, 1) < p; }
  template <class T>
  T among(std::initializer_list<T> list) {
    return list.begin()[below(static_cast<int>(list.size()))];
  }

 private:
  std::mt19937_64 engine_;
};

struct Member {
  System system;
  std::vector<double> y0;
  std::vector<std::vector<double>> truth;  ///< at each saved time
};

/// Problems that share their interval, scales and options, and so can form an ensemble.
struct Family {
  std::string description;
  taut::Interval interval;
  taut::Options options;
  std::vector<double> floors;  ///< the size below which a component's error counts absolutely
  std::vector<Member> members;

  /// The largest error of member m, in tolerances. `y(k, i)` is its solution.
  template <class Y>
  double error(std::size_t m, const Y& y) const {
    double worst = 0;
    for (std::size_t k = 0; k < options.save_at.size(); ++k) {
      for (std::size_t i = 0; i < floors.size(); ++i) {
        const double exact = members[m].truth[k][i];
        const double off = std::abs(y(k, i) - exact) / (options.rtol * (floors[i] + std::abs(exact)));
        if (std::isnan(off)) return off;
        worst = std::max(worst, off);
      }
    }
    return worst;
  }
};

/// An `implicit` family has a mass matrix, which is singular more often than not.
Family generate(Random& random, int size, bool implicit, double rtol, int members);

}  // namespace stress
