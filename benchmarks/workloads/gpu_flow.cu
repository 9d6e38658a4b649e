// The chemistry of a flow solver's cells, on the GPU.
#include <gpu_timing.hpp>
#include <harness/python.hpp>
#include <harness/report.hpp>
#include <taut/taut.hpp>
#include <workloads/flow.hpp>

namespace bench {
namespace {

/// The time runs from the states in host memory to the answers there.
Run by_taut(const Flow& flow, double rtol) {
  const int n = flow.reactor.size;
  const int count = static_cast<int>(flow.pressures.size());
  std::vector<double> y(flow.states.size());
  std::vector<taut::Report> reports(flow.pressures.size());

  const Stopwatch watch;
  auto states = uploaded(flow.states);
  auto pressures = uploaded(flow.pressures);
  const taut::Problem problem(flow.reactor, std::vector(flow.states.begin(), flow.states.begin() + n),
                              {0.0, Flow::leg}, {flow.pressures[0]});
  auto cells = taut::prepare(problem, {.rtol = rtol, .atol = Flow::floor * rtol}, count);
  bool ok = true;
  for (int k = 0; k < Flow::legs; ++k) {
    cells.advance({.count = count, .y = {states.data(), n, 1}, .p = {pressures.data(), 1, 1}},
                  {k * Flow::leg, (k + 1) * Flow::leg});
    taut::cuda::copy(reports.data(), cells.reports(), reports.size() * sizeof(taut::Report),
                     cudaStreamPerThread, true);
    for (const taut::Report& report : reports) ok = ok && taut::ok(report.status);
  }
  taut::cuda::copy(y.data(), states.data(), y.size() * sizeof(double), cudaStreamPerThread, true);
  return {.seconds = watch.elapsed(), .error = ok ? flow.error(y) : never};
}

void flow_cells(const Settings& settings) {
  if (settings.mechanism.empty() && !has_python_package(settings, "cantera")) return;
  const taut::chemistry::Gas gas = gri_mech(settings);
  const Matches table(settings);
  uploaded({0.0});  // creates the CUDA context
  for (const int cells : settings.sizes_or({1 << 18})) {
    const Flow flow(gas, cells);
    std::vector<Run> peers;
    if (settings.runs("sundials")) peers = {flow.by_cvode(settings, false), flow.by_cvode(settings, true)};
    table.add(
        std::to_string(cells) + " cells", peers, [&](double rtol, double) { return by_taut(flow, rtol); },
        10);
  }
}

}  // namespace

std::vector<Workload> workloads() {
  return {{"G6", "GRI-Mech 3.0 in the cells of a flow solver, for 20 steps of 1 µs", flow_cells}};
}

}  // namespace bench
