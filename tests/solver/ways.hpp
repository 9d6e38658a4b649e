// Runs one case in each way that taut can solve it.
#pragma once

#include <taut/taut.hpp>

#include <doctest/doctest.h>

#include <cmath>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace ways {

using Solver = std::function<taut::Solution(const taut::Options&)>;

struct Way {
  std::string name;
  taut::Method method;
  Solver solve;

  /// Within 100 default tolerances.
  bool right(double got, double exact, double rtol = 1e-6) const {
    const double allowed = 100 * rtol * (1e-4 + std::abs(exact));
    if (std::abs(got - exact) <= allowed) return true;
    MESSAGE("got ", got, ", which is off by ", got - exact);
    return false;
  }

  std::optional<taut::SolveError> failure(const taut::Options& options = {}) const {
    try {
      solve(options);
    } catch (const taut::SolveError& error) {
      return error;
    }
    return std::nullopt;
  }
};

inline const std::vector<taut::Method> implicit_methods = {taut::bdf, taut::tr_bdf2, taut::esdirk4,
                                                           taut::rodas5p, taut::radau5};
inline const std::vector<taut::Method> newton_methods = {taut::bdf, taut::tr_bdf2, taut::esdirk4,
                                                         taut::radau5};
inline const std::vector<taut::Method> all_methods = {taut::bdf,     taut::tr_bdf2, taut::esdirk4,
                                                      taut::rodas5p, taut::radau5,  taut::tsit5};

/// Each method on heap vectors, and the default, which for a small model runs on the stack.
template <class M>
std::vector<Way> of(const taut::Problem<M>& problem,
                    const std::vector<taut::Method>& methods = implicit_methods) {
  std::vector<Way> all{
      {"default", taut::Method::automatic, [=](const taut::Options& o) { return taut::solve(problem, o); }}};
  for (const taut::Method method : methods) {
    all.push_back(
        {name(method), method, [=](const taut::Options& o) { return taut::solve(problem, method, o); }});
  }
  return all;
}

inline bool mentions(const std::exception& error, const std::string& words) {
  if (std::string(error.what()).find(words) != std::string::npos) return true;
  MESSAGE(std::string(error.what()));
  return false;
}

/// Whether `action` throws an InputError with these words.
inline bool refuses(const std::function<void()>& action, const std::string& words) {
  try {
    action();
  } catch (const taut::InputError& error) {
    return mentions(error, words);
  }
  return false;
}

inline double last(const taut::Solution& s, std::size_t i = 0) { return s.y(s.t.size() - 1, i); }

}  // namespace ways

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_WAY(way, ...)                       \
  for (const ways::Way& way : ways::of(__VA_ARGS__)) \
    if (CAPTURE(way.name); true)
// NOLINTEND(bugprone-macro-parentheses)
