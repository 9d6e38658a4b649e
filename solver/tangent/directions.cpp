#include <taut/linalg/error.hpp>
#include <taut/solver/tangent/directions.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace taut::detail {
namespace {

std::vector<int> listed(const Selection& selection, int count, const char* name) {
  std::vector<int> indices = selection.list();
  if (selection.is_all()) {
    indices.resize(static_cast<std::size_t>(count));
    std::ranges::iota(indices, 0);
  }
  for (const int index : indices) {
    if (index < 0 || index >= count) {
      throw InputError(
          fmt::format("Options::by.{} lists {}, but there are {}, counted from 0", name, index, count));
    }
  }
  return indices;
}

}  // namespace

Directions::Directions(const Variables& by, int parameters, int states)
    : parameters_(parameters), places_(static_cast<std::size_t>(parameters) + states, -1) {
  const auto add = [this](int variable) {
    if (places_[variable] >= 0) return;
    places_[variable] = count();
    variables_.push_back(variable);
  };
  for (const int j : listed(by.parameters, parameters, "parameters")) add(j);
  for (const int i : listed(by.initial, states, "initial")) add(parameters + i);
}

int Directions::of_parameter(std::size_t j) const {
  if (std::cmp_greater_equal(j, parameters_))
    throw InputError(
        fmt::format("parameter {} is out of range; there are {}, counted from 0", j, parameters_));
  if (places_[j] < 0)
    throw InputError(fmt::format("there are no derivatives by p[{}]; list it in Options::by.parameters", j));
  return places_[j];
}

int Directions::of_initial(std::size_t i) const {
  if (i >= places_.size() - parameters_ || places_[parameters_ + i] < 0)
    throw InputError(fmt::format("there are no derivatives by y0[{}]; list it in Options::by.initial", i));
  return places_[parameters_ + i];
}

void Directions::choose_scales(Strided<const double> y0, Strided<const double> p, const Options& options,
                               double* scales) const {
  for (const int variable : variables_) {
    const int i = variable - parameters_;
    const double size = i < 0 ? std::abs(p[variable]) : std::abs(y0[i]) + options.atol[i] / options.rtol;
    *scales++ = std::isnormal(size) ? size : 1;
  }
}

bool Directions::lengthen(int direction, Strided<const double> p, double peak, double rtol,
                          double& scale) const {
  const int variable = variables_[direction];
  const double size = peak * rtol;  // 1 where rtol takes over from atol
  if (variable >= parameters_ || !(size > 0 && size < 1e-3)) return false;
  const double longer = std::min(scale / size, p[variable] == 0 ? 1e8 : 1);
  if (longer < 10 * scale) return false;
  scale = longer;
  return true;
}

void Directions::seed(const Blocks& blocks, int first, Strided<const double> y0, Strided<const double> p,
                      const double* scales, double* wide_y0, double* wide_p) const {
  std::fill_n(wide_y0, blocks.size(), 0);
  std::fill_n(wide_p, blocks.parameters * (1 + blocks.directions), 0);
  for (int i = 0; i < blocks.states; ++i) wide_y0[i] = y0[i];
  for (int j = 0; j < blocks.parameters; ++j) wide_p[j] = p[j];
  for (int k = 1, direction = first; k <= blocks.directions && direction < count(); ++k, ++direction) {
    const int variable = variables_[direction];
    (variable < parameters_ ? wide_p[k * parameters_ + variable]
                            : wide_y0[blocks.at(k) + variable - parameters_]) = scales[direction];
  }
}

Blocks blocks_for(const Facts& facts, int integrals, int parameters, int directions, const Options& options) {
  if (integrals < 0)
    throw InputError(fmt::format("the model has {} integrals; give it 0 or more", integrals));
  constexpr double vectors = 24;  // that a method holds
  const double width = 1.0 + facts.size + integrals;
  const double bytes = (1.0 + directions) * (vectors * width + 2.0 * parameters) * sizeof(double);
  const double limit = 4.0 * static_cast<double>(output_limit(options));
  if ((1.0 + directions) * std::max<double>(width, parameters) > std::numeric_limits<int>::max() ||
      (options.max_output_bytes == 0 && bytes > limit)) {
    throw InputError(
        fmt::format("derivatives of {} components by {} variables would take {:.3g} GB; choose fewer in "
                    "Options::by, or use taut::gradient, whose cost does not grow with their number",
                    facts.size, directions, bytes * 1e-9));
  }
  return {facts.size, integrals, facts.events > 0, parameters, directions};
}

Facts widened(Facts facts, const Blocks& blocks) {
  facts.size = blocks.size();
  facts.outputs *= 1 + blocks.directions;
  facts.has_tangents = blocks.directions > 0;
  return facts;
}

Options widened(Options options, const Blocks& blocks) {
  if (!options.atol.is_list()) return options;
  std::vector<double> block = options.atol.list();
  // The integrals take the least that is positive, since they start at zero.
  const auto least = std::ranges::min(block, {}, [](double x) { return x > 0 ? x : HUGE_VAL; });
  block.resize(static_cast<std::size_t>(blocks.width()), least);
  std::vector<double> each;
  for (int k = 0; k <= blocks.directions; ++k) each.insert(each.end(), block.begin(), block.end());
  options.atol = std::move(each);
  return options;
}

Method method_for_tangents(Method asked, Method resolved, const Facts& facts) {
  if (facts.has_indices) throw InputError("derivatives need a DAE of index 1; differentiate its constraints");
  if (asked == Method::imex4) throw InputError("imex4 cannot take derivatives or integrals; use esdirk4");
  return asked == Method::automatic && resolved == Method::radau5 ? Method::bdf : resolved;
}

}  // namespace taut::detail
