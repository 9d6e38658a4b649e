#include <peers/handles.hpp>

#include <algorithm>
#include <atomic>

namespace peers {

Trajectory ensemble_on_all_cores(const Equations& equations, const Task& task, std::size_t members,
                                 const Setup& setup) {
  const std::size_t n = task.y0.size();
  const std::size_t parameters = task.p.size() / members;
  const Deadline deadline(task.time_limit);
  Trajectory result{.size = members * n, .t = task.save_at, .values = std::vector<double>(members * n)};
  std::atomic<bool> failed = false;
  long long steps = 0;
#pragma omp parallel reduction(+ : steps)
  {
    const auto solver = sundials(equations, setup);
    Task member{.y0 = task.y0, .t0 = task.t0, .save_at = task.save_at, .rtol = task.rtol, .atol = task.atol};
#pragma omp for schedule(dynamic, 4)
    for (std::size_t m = 0; m < members; ++m) {
      if (failed) continue;
      member.p.assign(&task.p[m * parameters], &task.p[m * parameters] + parameters);
      const Trajectory solved = solver->solve(member);
      std::ranges::copy(solved.values, &result.values[m * n]);
      steps += solved.steps;
      if (solved.t.empty() || deadline.passed()) failed = true;
    }
  }
  result.steps = steps / static_cast<long long>(members);
  if (failed) result.t.clear();
  return result;
}

}  // namespace peers
