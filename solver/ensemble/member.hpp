// Solves one member of a batch, wherever its space puts it: on a core, in a thread or in a block.
#pragma once

#include <taut/solver/ensemble/batch.hpp>
#include <taut/solver/newton/team_newton.hpp>
#include <taut/solver/run/small_system.hpp>

#include <limits>

TAUT_SHARED_BEGIN
namespace taut {
namespace pass {

/// Copies between an array and a strided view. Returns zero for a finite element, and NaN otherwise.
template <class From, class To>
struct Transfer {
  From from;
  To to;
  TAUT_INLINE auto operator()(int i) const { return (to[i] = from[i]) * 0; }
};

}  // namespace pass

namespace detail {

/// Writes a member's saved rows.
template <class Equations>
struct RowSink {
  using Real = typename Equations::Real;
  const Equations& equations;
  View<const double> times;
  Real* rows;
  int written = 0;
  int last_event = -1;

  TAUT_INLINE int width() const { return equations.space.size() + equations.output_space().size(); }

  TAUT_INLINE bool row(double t, const Real* y, const Real* out) {
    if (written == times.size() || t != times[written]) return true;  // the row of an early end
    Real* place = rows + static_cast<std::ptrdiff_t>(written++) * width();
    equations.space.for_each(pass::Copy<Real>{y, place});
    equations.output_space().for_each(pass::Copy<Real>{out, place + equations.space.size()});
    return true;
  }

  TAUT_INLINE void event(double /*t*/, int index, int /*direction*/, const Real* /*y*/) {
    last_event = index;
  }
  TAUT_INLINE static void jump(double /*t*/, int /*index*/, const Real* /*y*/) {}

  TAUT_INLINE void blank(int first, int last) const {
    constexpr Real missing = std::numeric_limits<Real>::quiet_NaN();
    for (std::ptrdiff_t k = first; k < last; ++k) {
      equations.space.for_each(pass::Fill<Real>{missing, rows + k * width()});
      equations.output_space().for_each(
          pass::Fill<Real>{missing, rows + k * width() + equations.space.size()});
    }
  }
};

template <class Real>
TAUT_INLINE void post(const Batch<Real>& batch, std::ptrdiff_t m, const Report& report, double t, Real step) {
  batch.reports[m] = report;
  if (batch.last_t != nullptr) batch.last_t[m] = t;
  if (batch.step != nullptr && report.status != Status::skipped) batch.step[m] = ok(report.status) ? step : 0;
}

template <bool cruises = false, class D, class Real>
TAUT_INLINE void run_member(D& driver, const Batch<Real>& batch, std::ptrdiff_t m,
                            const MemberSchedule& member) {
  const auto& equations = driver.system.equations;
  const auto& space = equations.space;
  RowSink<std::remove_cvref_t<decltype(equations)>> sink{equations, member.schedule.save_at, batch.rows};
  if (batch.rows != nullptr) sink.rows += (m * batch.max_rows + member.first_row) * sink.width();

  using Load = pass::Transfer<Strided<const Real>, Real*>;
  Real poison = space.reduce(Real(0), Sum{}, Load{batch.y0.of(m, space.size()), driver.edit_state()});
  for (int j = 0; j < equations.p.size(); ++j) poison += equations.p[j] * 0;
  Status status = member.valid && poison == 0 ? Status::running : Status::bad_input;
  if (batch.skip != nullptr && batch.skip[m] != 0) status = Status::skipped;
  if (status == Status::running) {
    driver.begin(!batch.continues);
    // The threads of a warp wait for each other after a cruise, so they must all start theirs together.
    [[maybe_unused]] bool may_cruise = !member.schedule.stops_on_the_way();
    while (driver.running()) {
      driver.tick(sink);
      if constexpr (cruises) {
        if (driver.stepping() && std::exchange(may_cruise, false)) driver.cruise();
      }
    }
    status = driver.status();
  }

  sink.blank(-member.first_row, 0);
  sink.blank(sink.written, batch.max_rows - member.first_row);
  if (batch.last_y.data != nullptr) {
    space.for_each(
        pass::Transfer<const Real*, Strided<Real>>{driver.state(), batch.last_y.of(m, space.size())});
  }
  const Stats& stats = driver.system.stats;
  const Report report{status, static_cast<int>(stats.steps), static_cast<int>(stats.rejected_steps),
                      sink.last_event};
  space.once([&] { post(batch, m, report, driver.time(), driver.next_step()); });
}

/// Whether a thread's driver gets the second copy of its step that `Driver::cruise` is.
template <Method method, Small M>
inline constexpr bool can_cruise =
    method == Method::rodas5p && elimination::PlannedFor<M>::straight && static_events<M>() == 0;

/// In the calling thread, with the parameters wherever the caller has put them.
template <Method method, class Real, Small M, class P>
TAUT_INLINE void solve_in_thread(const Batch<Real>& batch, std::ptrdiff_t m, const M& model, const P& p) {
  using Types = SmallSystem<Real, M, method>;
  constexpr int n = static_size<M>();
#ifdef __CUDA_ARCH__
  constexpr bool shelved =
      method == Method::rodas5p && n > 10;  // a smaller system's stages stay in registers
#else
  constexpr bool shelved = false;
#endif
  using StateSpace = std::conditional_t<shelved, ShelvedSpace<n, Real>, FixedSpace<n>>;
  using Typed = Equations<Real, StateSpace, const M&, P>;
  using Newton = typename Types::template Newton<typename Types::Spill&>;
  typename Types::Spill spill;
  [[maybe_unused]] ArrayOf<StateSpace, Real> shelf[decltype(tableau::Rodas5P::get())::stages];
  StateSpace space{};
  if constexpr (shelved) space.shelf = shelf;
  const MemberSchedule member = schedule_of(batch, m);
  DriverOf<method, Typed, Newton> driver(Typed(space, model, p), Newton(spill), batch.tolerances,
                                         member.schedule);
  run_member<can_cruise<method, M>>(driver, batch, m, member);
}

/// The driver of a member whose passes are shared out by `space`.
template <Method method, class Real, Space S, class M>
TAUT_INLINE auto team_driver(const S& space, const M& model, const Strided<Real>& p,
                             const Tolerances<Real>& tolerances, const Schedule& schedule) {
  using Typed = Equations<Real, S, const M&, Strided<Real>>;
  using Newton =
      TeamNewton<Real, S, M, std::conditional_t<method == Method::imex4, member::Stiff, MainMember<M>>>;
  return DriverOf<method, Typed, Newton>(Typed(space, model, p),
                                         Newton(space, model, method != Method::tsit5), tolerances, schedule);
}

template <Method method, class Real, Space S, class M>
TAUT_INLINE void solve_in_team(const S& space, const Batch<Real>& batch, std::ptrdiff_t m, const M& model) {
  const MemberSchedule member = schedule_of(batch, m);
  auto driver =
      team_driver<method>(space, model, batch.p.of(m, batch.parameters), batch.tolerances, member.schedule);
  run_member(driver, batch, m, member);
}

}  // namespace detail

/// Advances `y` over the interval within the calling thread, which may be one of your own kernel's. `step`,
/// if given, is the first step where positive, and receives the next. A model that holds tables must have
/// passed through `to_device`.
template <Small M, Method method, std::floating_point Real>
TAUT_INLINE Report advance_in_thread(const M& model, MethodConstant<method> /*method*/, Real* y, View<Real> p,
                                     Interval interval, double rtol, double atol,
                                     std::type_identity_t<Real>* step = nullptr) {
  static_assert(method != Method::automatic && can_take<M>(method),
                "name a method that can take this model, such as taut::bdf");
  Report report{Status::bad_input, 0, 0, -1};
  if (!(rtol >= 16 * epsilon<Real> && atol >= 0)) return report;
  const Batch<Real> batch{.count = 1,
                          .schedule = Schedule{.t0 = interval.t0, .t1 = interval.t1},
                          .tolerances = {static_cast<Real>(rtol), static_cast<Real>(atol), nullptr},
                          .y0 = {y},
                          .continues = true,
                          .step = step,
                          .last_y = {y},
                          .reports = &report};
  detail::solve_in_thread<method>(batch, 0, model, p);
  return report;
}

}  // namespace taut
TAUT_SHARED_END
