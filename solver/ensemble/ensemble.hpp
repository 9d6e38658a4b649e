#pragma once

#include <taut/linalg/host_space.hpp>
#include <taut/solver/ensemble/batch.hpp>
#include <taut/solver/method.hpp>

#include <atomic>
#include <concepts>
#include <cstddef>
#include <optional>
#include <vector>

namespace taut {
namespace detail {

[[noreturn]] void refuse_place(const char* what, std::size_t index, std::size_t count);

inline void check_place(const char* what, std::size_t index, std::size_t count) {
  if (index >= count) refuse_place(what, index, count);
}

/// A vector for each member. Until one is written they are known to be alike, and only one need travel.
template <class Real>
class MemberVectors {
 public:
  MemberVectors(const std::vector<double>& each, std::size_t members) : width_(each.size()) {
    values_.reserve(members * width_);
    for (std::size_t m = 0; m < members; ++m) {
      for (const double x : each) values_.push_back(static_cast<Real>(x));
    }
  }

  Real& at(std::size_t m, std::size_t i, const char* what) {
    check_place(what, i, width_);
    if (const std::atomic_ref flag(written_); !flag.load(std::memory_order_relaxed))
      flag.store(true, std::memory_order_relaxed);
    return values_[m * width_ + i];
  }
  Real at(std::size_t m, std::size_t i, const char* what) const {
    check_place(what, i, width_);
    return values_[m * width_ + i];
  }
  Field<const Real> field() const {
    return {values_.data(), written_ ? static_cast<std::ptrdiff_t>(width_) : 0};
  }

 private:
  std::size_t width_;
  std::vector<Real> values_;
  bool written_ = false;
};

/// What the members of an ensemble have of their own, apart from their models.
template <class Real>
struct Members {
  std::size_t count;
  MemberVectors<Real> y0;
  MemberVectors<Real> p;
  // Each of these is empty until a member has its own.
  std::vector<Interval> intervals{};
  std::vector<std::optional<std::vector<double>>> save_at{};
  std::vector<std::optional<std::vector<double>>> jumps{};
};

template <class Real>
class Gatherer;

/// Joins the results of MPI ranks.
template <class Real>
struct Joiner;

}  // namespace detail

/// Many problems with one model's equations. `Real` may be float.
template <class M, std::floating_point Real = double>
class Ensemble {
 public:
  /// Members start as copies of the problem.
  Ensemble(const Problem<M>& problem, std::size_t size)
      : problem_(problem), members_{size, {problem.y0, size}, {problem.p, size}} {}

  std::size_t size() const { return members_.count; }

  Real& y0(std::size_t m, std::size_t i) { return members_.y0.at(member(m), i, "component"); }
  Real y0(std::size_t m, std::size_t i) const { return members_.y0.at(member(m), i, "component"); }
  Real& p(std::size_t m, std::size_t j) { return members_.p.at(member(m), j, "parameter"); }
  Real p(std::size_t m, std::size_t j) const { return members_.p.at(member(m), j, "parameter"); }

  void set_interval(std::size_t m, Interval interval) {
    members_.intervals.resize(size(), {problem_.t0, problem_.t1});
    members_.intervals[member(m)] = interval;
  }

  /// In place of Options::save_at, for this member.
  void set_save_at(std::size_t m, std::vector<double> times) {
    members_.save_at.resize(size());
    members_.save_at[member(m)] = std::move(times);
  }

  /// In place of Options::jumps, for this member.
  void set_jumps(std::size_t m, std::vector<double> times) {
    members_.jumps.resize(size());
    members_.jumps[member(m)] = std::move(times);
  }

  /// Its data may differ, but not its size or its numbers of events and outputs.
  void set_model(std::size_t m, const M& model) {
    models_.resize(size(), problem_.model);
    models_[member(m)] = model;
  }

  const Problem<M>& problem() const { return problem_; }
  const detail::Members<Real>& members() const { return members_; }
  const std::vector<M>& own_models() const { return models_; }

 private:
  std::size_t member(std::size_t m) const {
    detail::check_place("member", m, size());
    return m;
  }

  Problem<M> problem_;
  detail::Members<Real> members_;
  std::vector<M> models_;
};

/// The results of an ensemble. What a member did not reach is NaN.
template <std::floating_point Real>
class EnsembleSolution {
 public:
  Method method = Method::automatic;  ///< the one used
  double kernel_seconds = 0;  ///< on the GPU, from the start of the first kernel to the end of the last

  std::size_t size() const { return reports_.size(); }
  /// The most saved times of any member.
  std::size_t rows() const { return rows_; }

  const Report& report(std::size_t m) const {
    detail::check_place("member", m, size());
    return reports_.data()[m];
  }
  Status status(std::size_t m) const { return report(m).status; }
  bool ok(std::size_t m) const { return taut::ok(status(m)); }

  /// Member m at its saved time k.
  Real y(std::size_t m, std::size_t k, std::size_t i) const {
    detail::check_place("component", i, components_);
    return row(m, k)[i];
  }
  Real out(std::size_t m, std::size_t k, std::size_t i) const {
    detail::check_place("output", i, outputs_);
    return row(m, k)[components_ + i];
  }

  /// Where member m ended: at t1, at the event that stopped it, or where it failed.
  double last_t(std::size_t m) const { return ends_on_last_row(m) ? t1_ : last_t_.data()[m]; }
  Real last_y(std::size_t m, std::size_t i) const {
    detail::check_place("component", i, components_);
    return ends_on_last_row(m) ? y(m, rows_ - 1, i) : last_y_.data()[m * components_ + i];
  }

 private:
  friend class detail::Gatherer<Real>;
  friend struct detail::Joiner<Real>;

  bool ends_on_last_row(std::size_t m) const { return status(m) == Status::finished && last_row_is_t1_; }
  const Real* row(std::size_t m, std::size_t k) const {
    detail::check_place("member", m, size());
    detail::check_place("saved time", k, rows_);
    return values_.data() + (m * rows_ + k) * (components_ + outputs_);
  }

  std::size_t rows_ = 0;
  std::size_t components_ = 0;
  std::size_t outputs_ = 0;
  double t1_ = 0;
  bool last_row_is_t1_ = false;  // which spares fetching the ends of members that finished
  HostArray<Real> values_;
  HostArray<Report> reports_;
  HostArray<double> last_t_;
  HostArray<Real> last_y_;
};

}  // namespace taut
