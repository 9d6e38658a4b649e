// The cells of a flow solver, all but the GPU's part.
#pragma once

#include <harness/ladder.hpp>
#include <peers/reactor.hpp>

namespace bench {

/// A fifth of the cells hold the state at a random step of a methane-air ignition, and the rest its fresh
/// mixture at 300 to 800 K. They are shuffled.
class Flow {
 public:
  static constexpr int legs = 20;
  static constexpr double leg = 1e-6;
  static constexpr double floor = 1e-4;

  taut::chemistry::Reactor reactor;
  std::vector<double> states;
  std::vector<double> pressures;

  Flow(const taut::chemistry::Gas& gas, int cells);

  /// The largest of |y - exact| / (floor + |exact|) in the first cells.
  double error(const std::vector<double>& final_states) const;
  /// Solves the first cells, and scales the time up to all of them.
  Run by_cvode(const Settings& settings, bool keeps_step) const;

 private:
  peers::Task first(std::size_t cells) const;

  std::vector<double> exact_;
};

}  // namespace bench
