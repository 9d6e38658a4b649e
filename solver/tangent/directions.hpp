// What a solve with tangents differentiates by, and how its start and its options widen to hold them.
#pragma once

#include <taut/solver/run/job.hpp>
#include <taut/solver/tangent/tangent.hpp>

#include <cstddef>
#include <vector>

namespace taut::detail {

/// One direction for each chosen parameter, and then one for each chosen initial value.
class Directions {
 public:
  Directions() = default;
  Directions(const Variables& by, int parameters, int states);

  int count() const { return static_cast<int>(variables_.size()); }
  /// These throw an InputError for a variable that was not chosen.
  int of_parameter(std::size_t j) const;
  int of_initial(std::size_t i) const;

  /// The length of each direction, so that its tangent can share the state's tolerances.
  void choose_scales(Strided<const double> y0, Strided<const double> p, const Options& options,
                     double* scales) const;
  /// Lengthens a direction whose tangent stayed so small that only `atol` controlled it, and says whether it
  /// did. `peak` is the tangent's largest component, in units of `atol`.
  bool lengthen(int direction, Strided<const double> p, double peak, double rtol, double& scale) const;

  /// Lays out the start and the parameters for the directions from `first` on.
  void seed(const Blocks& blocks, int first, Strided<const double> y0, Strided<const double> p,
            const double* scales, double* wide_y0, double* wide_p) const;

 private:
  int parameters_ = 0;
  std::vector<int> variables_;  // j for a parameter, and `parameters_` + i for an initial value
  std::vector<int> places_;     // of each variable in that list, or -1
};

/// The layout for so many directions. Throws an InputError if it is too large to solve.
Blocks blocks_for(const Facts& facts, int integrals, int parameters, int directions, const Options& options);
Facts widened(Facts facts, const Blocks& blocks);
Options widened(Options options, const Blocks& blocks);

/// Refuses a method that cannot take tangents, and replaces an automatic choice that would be slow with them.
Method method_for_tangents(Method asked, Method resolved, const Facts& facts);

/// The most steps of a second solve with longer directions, which noise in a tangent could stall.
inline long long steps_of_second_solve(long long first, const Options& options) {
  return std::min(options.max_steps, 10 * first + 10'000);
}

}  // namespace taut::detail
