// What the command line asks of a benchmark program.
#pragma once

#include <taut/solver/stats.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace bench {

struct Settings {
  std::vector<std::string> sides{};
  std::vector<std::string> problems{};
  std::vector<int> sizes{};
  int setups = 100;
  double time_limit = 20;
  double error = 1e-6;
  double rtol = 0;
  taut::LinearOptions linear{};
  bool verbose = false;
  std::string python = "python3";
  std::string scripts{};
  std::string mechanism{};
  std::string points{};

  bool runs(const std::string& side) const { return wanted(sides, side); }
  bool includes(const std::string& problem) const { return wanted(problems, problem); }
  std::vector<int> sizes_or(const std::vector<int>& standard) const {
    return sizes.empty() ? standard : sizes;
  }

 private:
  static bool wanted(const std::vector<std::string>& list, const std::string& name) {
    return list.empty() || std::find(list.begin(), list.end(), name) != list.end();
  }
};

struct Workload {
  std::string name;
  std::string title;
  void (*run)(const Settings&);
};

/// Each program defines its own.
std::vector<Workload> workloads();

/// Runs the workloads that the command line names, and returns the exit status.
int run_command(int argc, char** argv);

}  // namespace bench
