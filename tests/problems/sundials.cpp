// Each problem against CVODE or IDA, run live.
#include <peers/sundials.hpp>
#include <taut/linalg/space.hpp>

#include <doctest/doctest.h>

namespace {

using namespace taut::problems;
using taut::Method;

peers::Trajectory by_sundials(const AnyStandard& standard, double rtol, const std::vector<double>& times) {
  peers::Task task = peers::task(standard, rtol);
  task.save_at = times;
  const auto equations = peers::equations(standard);
  peers::Setup setup;
  if (!equations->pattern.columns.empty())
    setup.linear = describe(standard).name == "brusselator2d" ? peers::Linear::gmres : peers::Linear::klu;
  return peers::sundials(*equations, setup)->solve(task);
}

/// On a grid, a species is measured against its largest value, since it may pass through zero.
double difference(const AnyStandard& standard, const taut::Solution& ours, const peers::Trajectory& theirs) {
  const auto equations = peers::equations(standard);
  const int size = equations->size;
  const int kinds = equations->pattern.columns.empty() ? size : equations->species;
  double worst = 0;
  for (std::size_t k = 0; k < theirs.t.size(); ++k) {
    std::vector<double> scale(kinds);
    for (int i = 0; i < size; ++i) scale[i % kinds] = std::max(scale[i % kinds], std::abs(theirs.y(k, i)));
    for (int i = 0; i < size; ++i) {
      worst = taut::Larger{}(worst, std::abs(ours.y(k, i) - theirs.y(k, i)) /
                                        (describe(standard).floor_of(i) + scale[i % kinds]));
    }
  }
  return worst;
}

/// Steps against error, as a least-squares line through their logarithms: single runs scatter too widely.
class WorkLine {
 public:
  void add(double error, long long steps) {
    const double x = std::log(error);
    const double y = std::log(static_cast<double>(steps));
    count_ += 1;
    x_ += x;
    y_ += y;
    xx_ += x * x;
    xy_ += x * y;
  }
  double typical_error() const { return std::exp(x_ / count_); }
  double steps_at(double error) const {
    const double slope = (count_ * xy_ - x_ * y_) / (count_ * xx_ - x_ * x_);
    return std::exp(y_ / count_ + slope * (std::log(error) - x_ / count_));
  }

 private:
  double count_ = 0, x_ = 0, y_ = 0, xx_ = 0, xy_ = 0;
};

}  // namespace

TEST_CASE("every component agrees with SUNDIALS") {
  for (const AnyStandard& whole : catalogue()) {
    const AnyStandard standard = judged_part(whole);
    const Description& about = describe(standard);
    if (about.name == "caraxis") continue;  // IDA stops at index 1.
    INFO(about.name);
    taut::Options options = about.options(1e-8);
    if (options.save_at.empty()) options.save_at = {1e-3, 1e-1, 10};
    const peers::Trajectory theirs =
        by_sundials(standard, about.name == "transamp" ? 1e-7 : 1e-10, options.save_at);
    REQUIRE(theirs.t == options.save_at);
    CHECK_LT(about.error(theirs), 1e-6);

    const taut::Solution ours = solve(standard, Method::automatic, options);
    CHECK_LT(difference(standard, ours, theirs), 1e-5);
  }
}

TEST_CASE("bdf takes no more than 1.3 times CVODE's steps for the same error") {
  for (const std::string name :
       {"robertson", "hires", "orego", "vdpol", "pollu", "e5", "diurnal", "brusselator2d"}) {
    INFO(name);
    const AnyStandard standard = judged_part(find(name));
    const Description& about = describe(standard);
    const int rungs = name == "diurnal" || name == "brusselator2d" ? 5 : 25;
    WorkLine ours;
    WorkLine theirs;
    for (int k = 0; k < rungs; ++k) {
      const double rtol = std::pow(10.0, -5 - 3.0 * k / (rungs - 1));
      const taut::Solution solution = solve(standard, Method::bdf, about.options(rtol));
      const peers::Trajectory peer = by_sundials(standard, rtol, about.reference.times);
      ours.add(about.error(solution), solution.stats.steps);
      theirs.add(about.error(peer), peer.steps);
    }
    const double error = std::sqrt(ours.typical_error() * theirs.typical_error());
    CHECK_LE(ours.steps_at(error), 1.3 * theirs.steps_at(error));
  }
}

TEST_CASE("roberts_roots has the events that CVODE finds") {
  const AnyStandard standard = roberts_roots();
  const taut::Options options = describe(standard).options(1e-8);
  const taut::Solution ours = solve(standard, Method::bdf, options);
  const peers::Trajectory theirs = by_sundials(standard, 1e-8, options.save_at);
  REQUIRE(theirs.events.size() == 2);
  REQUIRE(ours.events.size() == 2);
  for (std::size_t k = 0; k < 2; ++k) {
    CHECK(ours.events[k].index == theirs.events[k].index);
    CHECK_LT(std::abs(ours.events[k].t / theirs.events[k].t - 1), 1e-6);
  }
}
