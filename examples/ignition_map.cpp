// An ensemble with events: how long hydrogen in air takes to ignite, by temperature and pressure. It reads
// the tables that `problems/chemistry/export_mechanism.py h2o2.yaml h2o2.tables` writes.
#include <cstdio>
#include <taut/problems/chemistry/reactor.hpp>
#include <taut/taut.hpp>

int main() {
  using namespace taut::chemistry;
  const Gas gas = read_gas("h2o2.tables");
  const auto mixture = gas.state({{"H2", 2}, {"O2", 1}, {"N2", 3.76}}, 1000);
  const std::vector<double> kelvin = {1000, 1200, 1500};
  const std::vector<double> atm = {1, 10, 30};

  const taut::Problem problem(Ignition(gas.mechanism), mixture, {0.0, 1.0}, {101325.0, 1400.0});
  taut::Ensemble map(problem, kelvin.size() * atm.size());
  for (std::size_t m = 0; m < map.size(); ++m) {
    map.y0(m, mixture.size() - 1) = kelvin[m / atm.size()];
    map.p(m, 0) = 101325 * atm[m % atm.size()];
    map.p(m, 1) = kelvin[m / atm.size()] + 400;  // ignited once it is this warm
  }
  const auto r = taut::solve(map, {.atol = 1e-15});  // In a .cu file, add taut::gpu.

  for (std::size_t m = 0; m < map.size(); ++m) {
    if (r.status(m) != taut::Status::stopped_by_event) continue;
    std::printf("%g K, %g atm: %.3g ms\n", kelvin[m / atm.size()], atm[m % atm.size()], 1e3 * r.last_t(m));
  }
}

// Output:
// 1000 K, 1 atm: 0.311 ms
// 1000 K, 10 atm: 8.73 ms
// 1000 K, 30 atm: 4.91 ms
// 1200 K, 1 atm: 0.0467 ms
// 1200 K, 10 atm: 0.0636 ms
// 1200 K, 30 atm: 0.112 ms
// 1500 K, 1 atm: 0.018 ms
// 1500 K, 10 atm: 0.00145 ms
// 1500 K, 30 atm: 0.000776 ms
