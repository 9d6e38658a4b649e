#include <taut/linalg/error.hpp>
#include <taut/solver/ensemble/gatherer.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace taut::detail {
namespace {

constexpr double endless = std::numeric_limits<double>::max() / 4;

/// All of time, in the direction from t0 to t1.
Interval all_time(double t0, double t1) {
  return t1 < t0 ? Interval{endless, -endless} : Interval{-endless, endless};
}

void check_supported(const Options& options) {
  const char* unsupported = options.observer                   ? "observer"
                            : options.dense                    ? "dense"
                            : options.record_jumps             ? "record_jumps"
                            : options.keep != Keep::everything ? "keep"
                                                               : nullptr;
  if (unsupported != nullptr) {
    throw InputError(fmt::format(
        "an ensemble keeps only its saved times; leave out Options::{}, or solve the member alone",
        unsupported));
  }
}

}  // namespace

void refuse_place(const char* what, std::size_t index, std::size_t count) {
  throw InputError(fmt::format("{} {} is out of range; there are {}, counted from 0", what, index, count));
}

void check_same_counts(const Facts& member, const Facts& problem, std::size_t m) {
  if (member.size == problem.size && member.events == problem.events && member.outputs == problem.outputs &&
      member.scratch == problem.scratch) {
    return;
  }
  throw InputError(
      fmt::format("the model of member {} differs from the problem's in size, events, outputs or scratch; "
                  "put it in an ensemble of its own",
                  m));
}

template <class Real>
Common<Real>::Common(const Facts& model, const Start& start, const Options& options)
    : facts(model),
      limits(limits_of(options)),
      parameters(static_cast<int>(start.p.size())),
      atol(options.atol.list().begin(), options.atol.list().end()),
      nonnegative(nonnegative_flags(options, facts.size)),
      save_at(options.save_at) {
  check_supported(options);
  const Interval all = all_time(start.t0, start.t1);
  check_times(all.t0, all.t1, save_at, options.jumps, options.knots);
  jumps = order_jumps(all.t0, all.t1, options.jumps);
  knots = order_knots(all.t0, all.t1, options.knots);
  tolerances = {static_cast<Real>(options.rtol), static_cast<Real>(options.atol[0]), nullptr};
  limits.t0 = start.t0;
  limits.t1 = start.t1;
  limits.max_steps = std::min<long long>(limits.max_steps, std::numeric_limits<int>::max());
}

template <class Real>
Batch<Real> Common<Real>::batch() const {
  Batch<Real> made{.parameters = parameters, .schedule = limits, .tolerances = tolerances};
  made.tolerances.atol_each = atol.empty() ? nullptr : atol.data();
  made.schedule.nonnegative = nonnegative.empty() ? nullptr : nonnegative.data();
  made.schedule.knots = {knots.data(), static_cast<int>(knots.size())};
  made.save_at = {save_at.data(), nullptr, static_cast<int>(save_at.size())};
  made.jumps = {jumps.data(), nullptr, static_cast<int>(jumps.size())};
  made.max_rows = static_cast<int>(save_at.size());
  return made;
}

template <class Real>
Gatherer<Real>::Gatherer(const Facts& facts, const Start& start, const Options& options,
                         const Members<Real>& members, Method method)
    : common_(facts, start, options), intervals_(members.intervals), progress_(options.progress) {
  if (members.count > static_cast<std::size_t>(std::numeric_limits<int>::max())) {
    throw InputError("an ensemble holds at most 2147483647 members; solve it in parts");
  }
  const bool alike = members.intervals.empty() && members.save_at.empty();
  if (alike) check_times(start.t0, start.t1, options.save_at, {}, {});
  if (alike && common_.save_at.empty()) common_.save_at = {start.t1};
  if (!alike) intervals_.resize(members.count, {start.t0, start.t1});

  batch = common_.batch();
  batch.count = static_cast<int>(members.count);
  batch.y0 = members.y0.field();
  batch.p = {const_cast<Real*>(members.p.field().data), members.p.field().member_stride};
  batch.intervals = alike ? nullptr : intervals_.data();
  batch.saves_own_end = true;
  batch.max_rows = std::max(batch.max_rows, 1);
  gather_lists(members, options);

  solution.method = method;
  solution.rows_ = static_cast<std::size_t>(batch.max_rows);
  solution.components_ = static_cast<std::size_t>(facts.size);
  solution.outputs_ = static_cast<std::size_t>(facts.outputs);
  solution.t1_ = start.t1;
  solution.last_row_is_t1_ = alike && common_.save_at.back() == start.t1;
  const std::size_t values = members.count * solution.rows_ * (solution.components_ + solution.outputs_);
  check_output_fits(values * sizeof(Real), options);
  solution.values_ = HostArray<Real>(values);
  solution.reports_ = HostArray<Report>(members.count);
  solution.last_t_ = HostArray<double>(members.count);
  solution.last_y_ = HostArray<Real>(members.count * solution.components_);
  batch.rows = solution.values_.data();
  batch.reports = solution.reports_.data();
  batch.last_t = solution.last_t_.data();
  batch.last_y = {solution.last_y_.data(), facts.size};
  done(0);
}

template <class Real>
bool Gatherer<Real>::wanted(int first, int count) {
  if (!cancelled_) return true;
  const int size = common_.facts.size;
  const std::ptrdiff_t width = std::ptrdiff_t{batch.max_rows} * (size + common_.facts.outputs);
  std::fill_n(batch.rows + first * width, count * width, std::numeric_limits<Real>::quiet_NaN());
  for (int m = first; m < first + count; ++m) {
    batch.reports[m] = {Status::cancelled, 0, 0, -1};
    batch.last_t[m] = schedule_of(batch, m).schedule.t0;
    for (int i = 0; i < size; ++i) batch.last_y.of(m, size)[i] = batch.y0.of(m, size)[i];
  }
  done(count);
  return false;
}

template <class Real>
void Gatherer<Real>::done(int count) {
  if (!progress_) return;
  const std::lock_guard lock(progress_mutex_);
  done_ += count;
  const bool ended = done_ == batch.count;
  if (cancelled_ && !ended) return;
  try {
    if (progress_(ended ? 1 : static_cast<double>(done_) / batch.count) == Action::stop) cancelled_ = true;
  } catch (...) {
    cancelled_ = true;  // The other threads would finish the ensemble before the exception got out.
    throw;
  }
}

template <class Real>
void Gatherer<Real>::gather_lists(const Members<Real>& members, const Options& options) {
  if (members.save_at.empty() && members.jumps.empty()) return;
  intervals_.resize(members.count, {batch.schedule.t0, batch.schedule.t1});
  batch.intervals = intervals_.data();
  save_starts_ = jump_starts_ = {0};
  for (std::size_t m = 0; m < members.count; ++m) {
    Interval& interval = intervals_[m];
    const bool own_saves = !members.save_at.empty() && members.save_at[m];
    const std::vector<double>& saves = own_saves ? *members.save_at[m] : common_.save_at;
    const std::vector<double>& jumps =
        !members.jumps.empty() && members.jumps[m] ? *members.jumps[m] : options.jumps;
    try {
      check_times(interval.t0, interval.t1, own_saves ? saves : std::vector<double>{}, jumps, {});
      std::ranges::copy(order_jumps(interval.t0, interval.t1, jumps), std::back_inserter(own_jumps_));
    } catch (const InputError&) {
      interval.t1 = std::nan("");  // which fails this member alone, as bad input
    }
    if (!members.save_at.empty()) own_saves_.insert(own_saves_.end(), saves.begin(), saves.end());
    save_starts_.push_back(static_cast<long long>(own_saves_.size()));
    jump_starts_.push_back(static_cast<long long>(own_jumps_.size()));
    batch.max_rows = std::max(batch.max_rows, static_cast<int>(saves.size()));
  }
  if (!members.save_at.empty()) batch.save_at = {own_saves_.data(), save_starts_.data()};
  batch.jumps = {own_jumps_.data(), jump_starts_.data()};
}

template struct Common<float>;
template struct Common<double>;
template class Gatherer<float>;
template class Gatherer<double>;

}  // namespace taut::detail
