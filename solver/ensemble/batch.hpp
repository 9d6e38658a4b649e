// Members of an ensemble as a kernel sees them: plain arrays, in the memory of the device that solves them.
#pragma once

#include <taut/solver/driver/timeline.hpp>
#include <taut/solver/problem.hpp>
#include <taut/solver/status.hpp>

#include <cstddef>

namespace taut {

/// A vector for each member: element i of member m is `data[m * member_stride + i * stride]`.
template <class T>
struct Field {
  T* data = nullptr;
  std::ptrdiff_t member_stride = 0;  ///< 0: all members share one vector
  std::ptrdiff_t stride = 1;

  TAUT_FN Strided<T> of(std::ptrdiff_t member, int size) const {
    return {data + member * member_stride, size, stride};
  }
};

/// How one member's solve ended, and the work that it took.
struct Report {
  Status status;
  int steps;
  int rejected_steps;
  int last_event;  ///< the index of the last one that fired, or -1
};

/// A list for each member, or one that all share if `starts` is null.
template <class T>
struct Lists {
  const T* items = nullptr;
  const long long* starts = nullptr;  ///< of each member's items, and the end of the last
  int shared_size = 0;

  TAUT_FN View<const T> of(std::ptrdiff_t m) const {
    if (starts == nullptr) return {items, shared_size};
    return {items + (starts[m] - starts[0]), static_cast<int>(starts[m + 1] - starts[m])};
  }
};

template <class Real>
struct Batch {
  int count = 0;
  int parameters = 0;
  Schedule schedule{};  ///< its limits and knots, and its interval unless `intervals` is given
  Tolerances<Real> tolerances{};

  Field<const Real> y0{};
  Field<Real> p{};
  const void* models = nullptr;
  bool own_models = false;
  const Interval* intervals = nullptr;
  Lists<double> save_at{};
  bool saves_own_end = false;  ///< a member with no saved times reports the end of its own interval
  Lists<Jump> jumps{};
  const char* skip = nullptr;
  bool continues = false;  ///< one leg of many: `initial` is left out, and a jump at t1 is left to the next

  Real* step = nullptr;  ///< read as the first step where positive, and written
  Real* rows = nullptr;  ///< the state and then the outputs, for each member and saved time
  int max_rows = 0;
  Field<Real> last_y{};
  double* last_t = nullptr;
  Report* reports = nullptr;

  template <class M>
  TAUT_INLINE const M& model(std::ptrdiff_t m) const {
    return static_cast<const M*>(models)[own_models ? m : 0];
  }
};

/// One member's schedule. Lists that it shares are cut to its own interval.
struct MemberSchedule {
  Schedule schedule;
  int first_row;
  bool valid;
};

namespace detail {

TAUT_FN double time_of(double t) { return t; }
TAUT_FN double time_of(const Jump& jump) { return jump.t; }

/// Cuts an ordered list to the interval. False if it runs the other way.
template <class T>
TAUT_INLINE bool cut(View<const T>& list, double t0, double t1) {
  const double sign = t1 < t0 ? -1 : 1;
  const T* first = list.begin();
  const T* last = list.end();
  if (first == last) return true;
  if (t0 != t1 && sign * time_of(*first) > sign * time_of(last[-1])) return false;
  while (first != last && (t0 == t1 ? time_of(*first) != t0 : sign * time_of(*first) < sign * t0)) ++first;
  while (first != last && (t0 == t1 ? time_of(last[-1]) != t0 : sign * time_of(last[-1]) > sign * t1)) --last;
  list = {first, static_cast<int>(last - first)};
  return true;
}

}  // namespace detail

template <class Real>
TAUT_INLINE MemberSchedule schedule_of(const Batch<Real>& batch, std::ptrdiff_t m) {
  Schedule schedule = batch.schedule;
  schedule.save_at = batch.save_at.of(m);
  schedule.jumps = batch.jumps.of(m);
  if (batch.intervals != nullptr) {
    schedule.t0 = batch.intervals[m].t0;
    schedule.t1 = batch.intervals[m].t1;
    if (batch.saves_own_end && schedule.save_at.size() == 0) schedule.save_at = {&batch.intervals[m].t1, 1};
  }
  if (batch.step != nullptr && batch.step[m] > 0) schedule.first_step = batch.step[m];
  const double* first = schedule.save_at.begin();
  const bool valid = is_finite(schedule.t1 - schedule.t0) &&
                     detail::cut(schedule.save_at, schedule.t0, schedule.t1) &&
                     detail::cut(schedule.jumps, schedule.t0, schedule.t1) &&
                     detail::cut(schedule.knots, schedule.t0, schedule.t1);
  if (batch.continues) {
    const Jump* end = schedule.jumps.end();
    while (end != schedule.jumps.begin() && end[-1].t == schedule.t1) --end;
    schedule.jumps = {schedule.jumps.begin(), static_cast<int>(end - schedule.jumps.begin())};
  }
  return {schedule, static_cast<int>(schedule.save_at.begin() - first), valid};
}

}  // namespace taut
