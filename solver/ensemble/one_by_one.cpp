#include <taut/solver/ensemble/member.hpp>
#include <taut/solver/ensemble/one_by_one.hpp>
#include <taut/solver/run/recorder.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace taut::detail {
namespace {

template <class Real>
std::vector<double> gathered(Strided<Real> view) {
  std::vector<double> values(static_cast<std::size_t>(view.size()));
  for (int i = 0; i < view.size(); ++i) values[static_cast<std::size_t>(i)] = view[i];
  return values;
}

Options options_of(const Schedule& schedule, Options options) {
  options.first_step = schedule.first_step;
  // t1 stands last, so that the list is never empty, which would report every step.
  options.save_at.assign(schedule.save_at.begin(), schedule.save_at.end());
  options.save_at.push_back(schedule.t1);
  // A jump keeps its index. The places of those that were cut are filled with a time outside the interval.
  const double outside =
      std::nextafter(std::max(schedule.t0, schedule.t1), std::numeric_limits<double>::max());
  options.jumps.clear();
  for (const Jump& jump : schedule.jumps) {
    const auto k = static_cast<std::size_t>(jump.index);
    options.jumps.resize(std::max(options.jumps.size(), k + 1), outside);
    options.jumps[k] = jump.t;
  }
  return options;
}

}  // namespace

template <class Real>
void solve_alone(const Batch<Real>& batch, std::ptrdiff_t m, const Facts& facts, const Options& shared,
                 const EngineFactory& make) {
  const auto [schedule, first_row, valid] = schedule_of(batch, m);
  const std::ptrdiff_t width = facts.size + facts.outputs;
  Real* rows = batch.rows + m * batch.max_rows * width;
  std::fill_n(rows, batch.max_rows * width, std::numeric_limits<Real>::quiet_NaN());
  std::vector<double> y = gathered(batch.y0.of(m, facts.size));
  const std::vector<double> p = gathered(batch.p.of(m, batch.parameters));
  const auto finite = [](double x) { return std::isfinite(x); };

  Report report{batch.skip != nullptr && batch.skip[m] != 0 ? Status::skipped : Status::bad_input, 0, 0, -1};
  Progress end{};
  end.t = schedule.t0;
  if (report.status != Status::skipped && valid && std::ranges::all_of(y, finite) &&
      std::ranges::all_of(p, finite)) {
    const Options options = options_of(schedule, shared);
    const auto engine = make({y, schedule.t0, schedule.t1, p}, options);
    Solution s;
    Recorder recorder(engine->job, options, s);
    engine->advance(recorder, std::numeric_limits<long long>::max());
    recorder.conclude(*engine);
    for (std::size_t k = 0;
         k < s.t.size() && std::cmp_less(k, schedule.save_at.size()) && s.t[k] == options.save_at[k]; ++k) {
      Real* row = rows + (first_row + static_cast<std::ptrdiff_t>(k)) * width;
      for (std::size_t i = 0; i < s.components(); ++i) *row++ = static_cast<Real>(s.y(k, i));
      for (std::size_t i = 0; i < s.outputs(); ++i) *row++ = static_cast<Real>(s.out(k, i));
    }
    report = {s.status, static_cast<int>(s.stats.steps), static_cast<int>(s.stats.rejected_steps),
              s.events.empty() ? -1 : s.events.back().index};
    end = engine->progress();
    engine->job.memory->copy(engine->state(), y.data(), facts.size);
  }
  for (int i = 0; i < facts.size; ++i)
    batch.last_y.of(m, facts.size)[i] = static_cast<Real>(y[static_cast<std::size_t>(i)]);
  post(batch, m, report, end.t, static_cast<Real>(end.next_step));
}

template void solve_alone(const Batch<float>&, std::ptrdiff_t, const Facts&, const Options&,
                          const EngineFactory&);
template void solve_alone(const Batch<double>&, std::ptrdiff_t, const Facts&, const Options&,
                          const EngineFactory&);

}  // namespace taut::detail
