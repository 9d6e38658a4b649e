// `taut sweep`.
#include "sweep.hpp"
#include "members.hpp"
#include "request.hpp"

#include <fmt/format.h>

#include <chrono>
#include <iostream>

namespace cli {
namespace {

/// Each member's values in their places among the problem's own.
Rows all_parameters(const taut::problems::AnyStandard& standard, const Members& members) {
  std::vector<double> p = std::visit([](const auto& typed) { return typed.problem.p; }, standard);
  std::vector<std::size_t> places;
  for (const std::string& name : members.names) {
    if (std::ranges::count(members.names, name) > 1)
      throw taut::InputError(fmt::format("'{}' is given twice; keep one", name));
    places.push_back(parameter_index(describe(standard), name));
  }
  Rows rows{p.size()};
  for (std::size_t m = 0; m < members.values.count(); ++m) {
    for (std::size_t j = 0; j < places.size(); ++j) p[places[j]] = members.values[m][j];
    rows.values.insert(rows.values.end(), p.begin(), p.end());
  }
  return rows;
}

void write_results(std::ostream& out, const Members& members, const std::vector<double>& times,
                   std::size_t size, const taut::EnsembleSolution<double>& result) {
  out << fmt::format("member,{},status,t", fmt::join(members.names, ","));
  for (std::size_t i = 0; i < size; ++i) out << ",y" << i;
  out << '\n';
  std::vector<double> y(size);
  for (std::size_t m = 0; m < result.size(); ++m) {
    const double* p = members.values[m];
    const std::string status =
        result.status(m) == taut::Status::finished ? "ok" : fmt::format("\"{}\"", describe(result.status(m)));
    for (std::size_t k = 0; k < times.size(); ++k) {
      for (std::size_t i = 0; i < size; ++i) y[i] = result.y(m, k, i);
      out << fmt::format("{},{},{},{},{}\n", m, fmt::join(p, p + members.values.width, ","), status, times[k],
                         fmt::join(y, ","));
    }
  }
}

}  // namespace

ExitCode sweep(const Request& request) {
  if (request.parameter_file.empty() && request.ranges.empty())
    throw taut::InputError("a sweep needs --range or --parameters");
  const taut::problems::AnyStandard standard = request.standard();
  if (describe(standard).parameters.empty()) refuse_sweep(request.problem);
  const Members members = request.ranges.empty() ? read_members(request.parameter_file, describe(standard))
                                                 : combine_ranges(request.ranges);
  const Rows parameters = all_parameters(standard, members);
  const auto [size, t1] = std::visit(
      [](const auto& typed) { return std::pair(typed.problem.y0.size(), typed.problem.t1); }, standard);
  taut::Options options = request.options(describe(standard));
  if (options.save_at.empty()) options.save_at = {t1};
  options.progress = watch_progress();

  const bool on_gpu = request.on_gpu();
  const auto start = std::chrono::steady_clock::now();
  taut::EnsembleSolution<double> result;
  if (!on_gpu) result = sweep_on(taut::cpu, standard, parameters, options);
  if constexpr (TAUT_WITH_GPU) {
    if (on_gpu) result = sweep_on_gpu(standard, parameters, options);
  }
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start;

  const auto write = [&, components = size](std::ostream& out) {
    write_results(out, members, options.save_at, components, result);
  };
  request.output.empty() ? write(std::cout) : write_file(request.output, write);
  if (!std::cout.flush()) throw std::runtime_error("cannot write the results to the standard output");
  std::size_t failures = 0;
  std::size_t cancelled = 0;
  for (std::size_t m = 0; m < result.size(); ++m) {
    failures += result.ok(m) ? 0 : 1;
    cancelled += result.status(m) == taut::Status::cancelled ? 1 : 0;
  }
  fmt::print(stderr, "{}: {} members by {} on the {} in {:.3f} ms; {} failed\n", request.problem,
             result.size(), name(result.method), on_gpu ? "gpu" : "cpu", elapsed.count(), failures);
  if (cancelled == 0) return failures == 0 ? success : failed;
  fmt::print(stderr, "taut: interrupted; the results of {} members are kept\n", result.size() - cancelled);
  return interrupted;
}

}  // namespace cli
