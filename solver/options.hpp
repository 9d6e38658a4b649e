#pragma once

#include <taut/solver/model/members.hpp>
#include <taut/solver/stats.hpp>

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <utility>
#include <vector>

namespace taut {

/// One number for all components, or a list with one for each.
class Tolerance {
 public:
  Tolerance(double all) : all_(all) {}
  Tolerance(std::vector<double> each) : each_(std::move(each)), is_list_(true) {}
  Tolerance(std::initializer_list<double> each) : each_(each), is_list_(true) {}

  double operator[](std::size_t i) const { return is_list_ ? each_[i] : all_; }
  bool is_list() const { return is_list_; }
  const std::vector<double>& list() const { return each_; }

 private:
  double all_ = 0;
  std::vector<double> each_;
  bool is_list_ = false;
};

/// One reported time, in host memory that is valid during the call.
struct Row {
  double t;
  View<const double> y;
  View<const double> out;
};

/// What a solution stores of the rows that are reported.
enum class Keep {
  everything,
  outputs,   ///< the model's outputs in place of the state
  last_row,  ///< so that memory does not grow with the run
};

/// Some indices, or all that there are.
class Selection {
 public:
  Selection() = default;
  Selection(std::vector<int> indices) : indices_(std::move(indices)) {}
  Selection(std::initializer_list<int> indices) : indices_(indices) {}

  static Selection all() {
    Selection selection;
    selection.all_ = true;
    return selection;
  }

  bool is_all() const { return all_; }
  const std::vector<int>& list() const { return indices_; }

 private:
  std::vector<int> indices_;
  bool all_ = false;
};

/// What `sensitivities` differentiates by.
struct Variables {
  Selection parameters = Selection::all();
  Selection initial{};  ///< components of y0
};

struct Options {
  double rtol = 1e-6;
  Tolerance atol = 1e-10;
  /// Times to report, in the order met. With none, every step is reported.
  std::vector<double> save_at{};
  /// Times at which f is discontinuous, or `on_jump` acts. The method restarts at each.
  std::vector<double> jumps{};
  /// Times at which f has a kink, such as the points of a measured input. A step ends on each.
  std::vector<double> knots{};
  LinearOptions linear{};
  long long max_steps = 5'000'000;
  double first_step = 0;  ///< 0: estimated
  double max_step = 0;    ///< 0: no limit
  /// Components that may not become negative.
  std::vector<int> nonnegative{};
  /// If positive, the solve stops once the state has stayed within its tolerance for this long.
  double steady_time = 0;
  /// Keeps each step's interpolant, for `Solution::at`.
  bool dense = false;
  /// Records the state just before each jump, in `Solution::jumps`.
  bool record_jumps = false;
  Keep keep = Keep::everything;
  /// Sees each row as it is reported, and cancels the solve by returning `taut::stop`.
  std::function<Action(const Row&)> observer{};
  /// The most that a solution may store. 0: a quarter of the machine's memory.
  std::size_t max_output_bytes = 0;
  /// Is told the part done, of the interval or of an ensemble's members: 0 at first, and 1 once the solve has
  /// ended in whatever way. It cancels the solve by returning `taut::stop`. Calls never overlap.
  std::function<Action(double)> progress{};
  Variables by{};
  /// The most that `gradient` keeps of the forward solution. 0: a GiB, or 16 steps if that is more.
  std::size_t checkpoint_bytes = 0;
};

/// For `Options::progress`: a bar on the standard error, if that is a terminal and the solve takes a while.
std::function<Action(double)> progress_bar();

}  // namespace taut
