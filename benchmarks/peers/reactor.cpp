#include <peers/handles.hpp>
#include <peers/reactor.hpp>

#include <algorithm>
#include <atomic>

namespace peers {

using taut::View;
using taut::chemistry::Reactor;

ReactorEquations::ReactorEquations(const Reactor& reactor)
    : reactor_(reactor),
      work_(static_cast<std::size_t>(std::max(reactor.scratch, reactor.jacobian_scratch))) {
  size = reactor.size;
}

void ReactorEquations::evaluate(const Point& at, const double* /*yp*/, double* out) const {
  reactor_.rhs(at.t, View(at.y, size), View(at.p, 1), View(out, size), View(work_.data(), reactor_.scratch),
               taut::OneLane{});
}

void ReactorEquations::dense(const Point& at, double* matrix) const {
  const auto entry = [matrix, n = size](int i, int j) -> double& { return matrix[i + n * j]; };
  reactor_.jacobian(at.t, View(at.y, size), View(at.p, 1), entry,
                    View(work_.data(), reactor_.jacobian_scratch), taut::OneLane{});
}

Trajectory cells_on_all_cores(const Reactor& reactor, const Task& task, bool keeps_step) {
  const auto n = static_cast<std::size_t>(reactor.size);
  const std::size_t cells = task.p.size();
  const Deadline deadline(task.time_limit);
  Trajectory result{.size = cells * n, .t = {task.save_at.back()}, .values = task.y0};
  std::atomic<bool> failed = false;
#pragma omp parallel
  {
    const ReactorEquations equations(reactor);
    const auto solver = sundials(equations);
#pragma omp for schedule(dynamic)
    for (std::size_t m = 0; m < cells; ++m) {
      double* y = &result.values[m * n];
      Task leg{.y0 = {y, y + n}, .p = {task.p[m]}, .t0 = task.t0, .rtol = task.rtol, .atol = task.atol};
      for (const double end : task.save_at) {
        if (failed) break;
        leg.save_at = {end};
        const Trajectory solved = solver->solve(leg);
        if (solved.t.empty() || deadline.passed()) failed = true;
        if (keeps_step) leg.first_step = std::min(solved.next_step, 1.001 * (end - leg.t0));
        leg.y0 = solved.values;
        leg.t0 = end;
      }
      std::ranges::copy(leg.y0, y);
    }
  }
  if (failed) result.t.clear();
  return result;
}

}  // namespace peers
