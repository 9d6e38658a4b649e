// Refuses bad input before any work is done.
#include <taut/linalg/error.hpp>
#include <taut/solver/run/job.hpp>
#include <taut/solver/run/trial_run.hpp>

#include <fmt/format.h>

#include <cmath>

namespace taut::detail {
namespace {

template <class... Args>
void require(bool holds, fmt::format_string<Args...> message, Args&&... args) {
  if (!holds) throw InputError(fmt::format(message, std::forward<Args>(args)...));
}

void check_finite(const std::vector<double>& values, const char* name) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    require(std::isfinite(values[i]), "{}[{}] is {}; give a finite number", name, i, values[i]);
  }
}

void check_not_negative(double value, const char* name) {
  require(std::isfinite(value) && value >= 0, "{} is {}; give a finite number, zero or more", name, value);
}

void check_tolerances(const Facts& facts, const Options& options, double epsilon) {
  check_not_negative(options.rtol, "rtol");
  require(options.rtol == 0 || options.rtol >= 16 * epsilon,
          "rtol = {} is below what {} can deliver; use {:.0e} or more", options.rtol,
          epsilon > 1e-10 ? "float" : "double", 20 * epsilon);
  const std::size_t count = options.atol.is_list() ? options.atol.list().size() : 1;
  require(!options.atol.is_list() || count == static_cast<std::size_t>(facts.size),
          "atol lists {} values for {} components; give one for each, or a single number without braces",
          count, facts.size);
  for (std::size_t i = 0; i < count; ++i) {
    const double atol = options.atol[i];
    if (atol > 0 && std::isfinite(atol)) continue;
    const std::string name = options.atol.is_list() ? fmt::format("atol[{}]", i) : "atol";
    check_not_negative(atol, name.c_str());
    require(options.rtol > 0, "rtol and {} are both 0; make one of them positive", name);
  }
}

}  // namespace

void check_model(const Facts& facts) {
  require(facts.size > 0, "the model's size is {}; set it to the number of equations", facts.size);
  require(facts.events >= 0 && facts.outputs >= 0 && facts.scratch >= 0,
          "the model's `events`, `outputs` or `scratch` is negative; set each to a count");
}

void check_options(const Facts& facts, const Options& options, double epsilon) {
  check_tolerances(facts, options, epsilon);
  require(options.max_steps > 0, "max_steps is {}; give a positive number", options.max_steps);
  check_not_negative(options.first_step, "first_step");
  check_not_negative(options.steady_time, "steady_time");
  require(options.max_step >= 0, "max_step is {}; give a positive length, or 0 for no limit",
          options.max_step);
  for (const int i : options.nonnegative) {
    require(i >= 0 && i < facts.size, "nonnegative lists component {}; components run from 0 to {}", i,
            facts.size - 1);
  }
  require(options.keep != Keep::outputs || facts.outputs > 0,
          "Keep::outputs would keep nothing; give the model `outputs` and an `output` function");
}

void check_times(double t0, double t1, const std::vector<double>& save_at, const std::vector<double>& jumps,
                 const std::vector<double>& knots) {
  require(std::isfinite(t1 - t0), "the interval is from {} to {}; give finite times", t0, t1);
  check_finite(save_at, "save_at");
  check_finite(jumps, "jumps");
  check_finite(knots, "knots");
  for (std::size_t k = 0; k < save_at.size(); ++k) {
    const double t = save_at[k];
    require(std::min(t0, t1) <= t && t <= std::max(t0, t1),
            "save_at[{}] = {} lies outside the interval from {} to {}; remove it or widen the interval", k, t,
            t0, t1);
    if (k == 0) continue;
    require(t1 < t0 ? t <= save_at[k - 1] : t >= save_at[k - 1],
            "save_at[{}] = {} follows {}; list the times in order from t0 to t1", k, t, save_at[k - 1]);
  }
}

void check_start(const Facts& facts, const Start& start, const Options& options) {
  require(start.y0.size() == static_cast<std::size_t>(facts.size),
          "y0 has {} values but the model's size is {}; give one for each component", start.y0.size(),
          facts.size);
  check_finite(start.y0, "y0");
  check_finite(start.p, "p");
  if (facts.has_initial) return;
  for (const int i : options.nonnegative) {
    const double y = start.y0[static_cast<std::size_t>(i)];
    require(y >= 0, "y0[{}] = {} is listed in `nonnegative`; change the value or the list", i, y);
  }
  if (!options.atol.is_list() && options.atol[0] > 0) return;
  for (std::size_t i = 0; i < start.y0.size(); ++i) {
    require(
        options.atol[i] > 0 || start.y0[i] != 0,
        "atol is 0 for component {0} and y0[{0}] is 0, so no error in it is small enough; set atol below the "
        "smallest value that matters",
        i);
  }
}

void refuse_index(const char* array, long long index, int size) {
  throw InputError(fmt::format("the model uses {}[{}], but {} has {} values; {}", array, index, array, size,
                               array[0] == 'p' ? "pass all its parameters as the last argument of Problem"
                                               : "check the index against the model's size"));
}

void refuse_unassigned(int index) {
  throw InputError(
      fmt::format("the model leaves component {} of its result unassigned; assign each one, be it 0, "
                  "before reading it or adding to it",
                  index));
}

}  // namespace taut::detail
