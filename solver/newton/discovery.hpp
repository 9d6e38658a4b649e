// Finds the pattern of J or M at a model's present point, by whichever means the model allows.
#pragma once

#include <taut/solver/newton/linearization.hpp>
#include <taut/solver/newton/pattern.hpp>
#include <taut/solver/newton/sparse_entries.hpp>

#include <atomic>

namespace taut::newton {

/// Calls a model that takes only `double` near its point, and not at it, where a zero could hide an entry.
template <Space S>
std::optional<SparsePattern> probe_model(Linearization<S>& model, Part part, std::size_t max_entries,
                                         Stats& stats) {
  constexpr double reach = 16;  // in steps of a difference quotient
  const S& space = model.space();
  const int size = space.size();
  const bool linear = model.steps(part) == nullptr;
  const Site at = model.site();
  const std::vector<double> origin =
      linear ? std::vector<double>(size) : download(space, part == Part::mass ? at.yp : at.y, size);
  const std::vector<double> unit =
      linear ? std::vector<double>(size, 1) : download(space, model.steps(part), size);
  auto in = doubles(space);
  auto out = doubles(space);
  return probe_pattern(size, max_entries, [&](std::vector<double> point) {
    for (int j = 0; j < size; ++j)
      point[j] = origin[j] + reach * unit[j] * (point[j] + (linear ? 0 : scramble(~j)));
    space.from_host(point.data(), in.data(), point.size());
    if (linear) {
      model.multiply_seed(part, in.data(), out.data(), stats);
    } else {
      Site moved = at;
      (part == Part::mass ? moved.yp : moved.y) = in.data();
      model.evaluate(moved, out.data(), stats);
    }
    return download(space, out.data(), size);
  });
}

struct Discovery {
  std::optional<SparsePattern> pattern;  ///< none if it has too many entries
  bool holds_everywhere = false;
};

template <Space S>
Discovery discover(Linearization<S>& model, Part part, std::size_t max_entries, Stats& stats) {
  const int size = model.space().size();
  const ModelForm& form = model.form();
  if (part == Part::jacobian && form.own_jacobian) {
    const SparsePattern none(size, size, {});
    SparseEntries entries(none, nullptr, max_entries);
    model.passes().write_jacobian(model.host_site(), {size, entries});
    return {entries.outside()};
  }
  if (!form.traceable(part)) return {probe_model(model, part, max_entries, stats)};
  const Site at = model.host_site();
  const bool independent = form.by_rows && (part == Part::jacobian || form.residual);
  std::atomic<bool> branched = false;
  auto pattern = trace_pattern(size, max_entries, independent, [&](View<const int> rows, ad::Tape& tape) {
    model.passes().trace(at, part, rows, tape);
    if (ad::Tape::may_have_branched()) branched = true;
  });
  return {std::move(pattern), !branched};
}

}  // namespace taut::newton
