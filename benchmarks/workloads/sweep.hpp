// An ensemble to time: its members' parameters, and tight solves of a sample of them.
#pragma once

#include <harness/attempts.hpp>
#include <harness/python.hpp>
#include <harness/report.hpp>
#include <peers/equations.hpp>
#include <taut/taut.hpp>

#include <random>

namespace bench {

template <class M>
class Sweep {
 public:
  /// Each parameter is scaled by a log-uniform factor between a half and two, and then by `adjust(p,
  /// random)`.
  Sweep(const taut::problems::Standard<M>& standard, double t1, int members,
        void (*adjust)(double*, std::mt19937_64&) = nullptr)
      : name_(standard.name),
        problem_(standard.problem),
        members_(static_cast<std::size_t>(members)),
        equations_(peers::equations(problem_)) {
    problem_.t1 = t1;
    task_ = peers::Task{.y0 = problem_.y0, .save_at = {t1}, .rtol = 1e-6, .atol = {floor * 1e-6}};
    std::mt19937_64 random(1);
    std::uniform_real_distribution exponent(-1.0, 1.0);
    for (std::size_t m = 0; m < members_; ++m) {
      for (const double rate : problem_.p) task_.p.push_back(rate * std::exp2(exponent(random)));
      if (adjust != nullptr) adjust(&task_.p[m * problem_.p.size()], random);
    }
    const std::size_t count = std::min<std::size_t>(members_, 64);
    peers::Task tight{.y0 = problem_.y0, .save_at = {t1}, .rtol = 1e-12, .atol = {1e-17}};
    for (std::size_t k = 0; k < count; ++k) {
      sample_.push_back((k + 1) * members_ / count - 1);
      for (std::size_t j = 0; j < problem_.p.size(); ++j) tight.p.push_back(p(sample_.back(), j));
    }
    exact_ = peers::ensemble_on_all_cores(*equations_, tight, count);
    if (exact_.t.empty()) throw std::runtime_error("the reference solve failed");
  }

  const M& model() const { return problem_.model; }
  const taut::Problem<M>& problem() const { return problem_; }
  /// Its parameters are those of every member, one after another.
  const peers::Task& task() const { return task_; }

  /// `ends` holds the final states, likewise.
  double error_of(const std::vector<double>& ends) const {
    return error([&](std::size_t k, int i) { return ends[sample_[k] * M::size + i]; });
  }

  /// `solve(task, members)` is as `peers::ensemble_on_all_cores`.
  template <class Solve>
  Run by_peer(const Settings& settings, const std::string& setup, const Solve& solve) const {
    peers::Task few = task_;
    few.p.resize(problem_.p.size());
    solve(few, 1);  // starts its threads, or loads its kernels
    peers::Task task = task_;
    task.time_limit = settings.time_limit;
    const auto attempt = [&](double /*rtol*/, double /*time_limit*/) {
      return run_peer(
          Cores::all, task, setup, [&] { return solve(task, members_); },
          [&](const peers::Trajectory& result) { return error_of(result.values); });
    };
    return repeated(attempt, task.rtol, task.time_limit, 0.5);
  }

  Run by_cvode(const Settings& settings) const {
    return by_peer(settings, "CVODE on all cores", [&](const peers::Task& task, std::size_t members) {
      return peers::ensemble_on_all_cores(*equations_, task, members);
    });
  }

  Run by_diffrax(const Settings& settings) const {
    Answer answer = diffrax(settings, name_, task_, members_, sample_);
    if (!answer.values.empty())
      answer.run.error = error([&](std::size_t k, int i) { return answer.values[k * M::size + i]; });
    answer.run.setup = "Diffrax " + answer.run.setup;
    return answer.run;
  }

  template <class Device>
  void compare(const Matches& table, const std::string& label, const std::vector<Run>& peers, Device device,
               double target) const {
    taut::Ensemble ensemble(problem_, members_);
    for (std::size_t m = 0; m < members_; ++m) {
      for (std::size_t j = 0; j < problem_.p.size(); ++j) ensemble.p(m, j) = p(m, j);
    }
    const auto attempt = [&](double rtol, double /*time_limit*/) {
      const taut::Options options{.rtol = rtol, .atol = floor * rtol, .save_at = task_.save_at};
      const Stopwatch watch;
      const auto result = taut::solve(ensemble, options, device);
      Run run{.seconds = watch.elapsed(), .kernel_seconds = result.kernel_seconds};
      for (std::size_t m = 0; m < members_; ++m) {
        if (!result.ok(m)) return run;
      }
      run.error = error([&](std::size_t k, int i) { return result.y(sample_[k], 0, i); });
      return run;
    };
    table.add(label + ", " + std::to_string(members_), peers, attempt, target);
  }

 private:
  static constexpr double floor = 1e-4;  // atol / rtol

  double p(std::size_t m, std::size_t j) const { return task_.p[m * problem_.p.size() + j]; }

  /// The worst over the sample. `y(k, i)` is component i of its kth member.
  template <class Y>
  double error(const Y& y) const {
    double worst = 0;
    for (std::size_t k = 0; k < sample_.size(); ++k) {
      for (int i = 0; i < M::size; ++i) {
        const double exact = exact_.values[k * M::size + i];
        const double scaled = std::abs(y(k, i) - exact) / (floor + std::abs(exact));
        worst = std::isnan(scaled) ? never : std::max(worst, scaled);
      }
    }
    return worst;
  }

  std::string name_;
  taut::Problem<M> problem_;
  std::size_t members_;
  std::unique_ptr<peers::Equations> equations_;
  peers::Task task_;
  std::vector<std::size_t> sample_;
  peers::Trajectory exact_;
};

}  // namespace bench
