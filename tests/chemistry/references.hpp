// Reads what write_references.py left in the working folder.
#pragma once

#include <taut/problems/chemistry/reactor.hpp>
#include <taut/taut.hpp>

#include <doctest/doctest.h>

#include <fstream>
#include <iterator>
#include <sstream>

namespace references {

using namespace taut::chemistry;
using Numbers = std::vector<double>;

inline const std::vector<std::string> mechanisms = {"h2o2", "gri30", "dodecane"};

inline std::vector<Numbers> rows_of(const std::string& path) {
  std::ifstream file(path);
  std::vector<Numbers> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream numbers(line);
    rows.emplace_back(std::istream_iterator<double>(numbers), std::istream_iterator<double>());
  }
  REQUIRE(!rows.empty());
  return rows;
}

struct Case {
  Constant constant;
  double held;
  Numbers y;
  Numbers answer;
};

inline std::vector<Case> cases_of(const std::string& path, const Gas& gas) {
  std::vector<Case> cases;
  for (const Numbers& row : rows_of(path)) {
    const auto end = row.begin() + 3 + std::ssize(gas.names);
    cases.push_back({row[0] == 1 ? Constant::pressure : Constant::volume, row[1],
                     Numbers(row.begin() + 2, end), Numbers(end, row.end())});
  }
  return cases;
}

inline taut::Problem<Ignition> ignition(const Gas& gas, const Case& given) {
  return {Ignition(gas.mechanism, given.constant), given.y, {0.0, 100.0}, {given.held, given.y.back() + 400}};
}

}  // namespace references
