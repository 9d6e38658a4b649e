// One seed: a random problem, a random way to solve it, and how that ended.
#pragma once

#include <stress/generator.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace stress {

struct Ending {
  taut::Status status;
  double error;  ///< in tolerances, if the solve finished
  long long steps;

  bool operator==(const Ending&) const = default;
};

struct Trial {
  Family family;
  taut::Method method;  ///< as asked for
  std::vector<Ending> (*solve)(const Family&, taut::Method);
  std::string description;

  explicit Trial(std::uint64_t seed);
  bool names_krylov() const;
  /// One ending for each member.
  std::vector<Ending> run() const { return solve(family, method); }
};

/// Runs a trial, and checks its endings against the truth.
std::vector<Ending> checked(const Trial& trial);

}  // namespace stress
