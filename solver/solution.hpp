#pragma once

#include <taut/linalg/error.hpp>
#include <taut/solver/method.hpp>
#include <taut/solver/stats.hpp>
#include <taut/solver/status.hpp>

#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace taut {

namespace detail {
class Recorder;
}

/// An event that fired, or a jump that was taken.
struct Event {
  double t;
  int index;
  int direction;          ///< +1 rising, -1 falling, as the solve proceeds; 0 for a jump
  std::vector<double> y;  ///< before the handler changed it; empty unless the solution keeps everything
};

class Solution {
 public:
  std::vector<double> t;
  std::vector<Event> events;
  std::vector<Event> jumps;  ///< with Options::record_jumps
  Stats stats;
  Status status = Status::running;
  Method method = Method::automatic;  ///< the one used

  /// Component i of the state at t[k].
  double y(std::size_t k, std::size_t i) const { return states_.at(k, i, t.size(), "y"); }
  /// Output i at t[k].
  double out(std::size_t k, std::size_t i) const { return outputs_.at(k, i, t.size(), "out"); }
  /// The whole state at t[k].
  std::span<const double> state(std::size_t k) const {
    if (samples_.width == 0 && k < t.size()) return {};  // on an MPI rank with no components
    return {&states_.at(k, 0, t.size(), "y"), states_.width};
  }

  std::size_t components() const { return states_.width; }
  std::size_t outputs() const { return outputs_.width; }

  /// The state at any time that the solve passed. It needs Options::dense.
  std::vector<double> at(double time) const;

 private:
  friend class detail::Recorder;

  struct Rows {
    std::size_t width = 0;
    std::vector<double> values;

    const double& at(std::size_t k, std::size_t i, std::size_t count, const char* name) const {
      if (k >= count || i >= width) refuse(k, i, count, name);
      return values[k * width + i];
    }
    [[noreturn]] void refuse(std::size_t k, std::size_t i, std::size_t count, const char* name) const;
  };

  /// One step, whose samples are those of a StepPolynomial.
  struct Piece {
    double start;
    double end;
  };

  Rows states_;
  Rows outputs_;
  std::vector<Piece> pieces_;
  Rows samples_;
  std::vector<double> last_state_;  // which no piece holds if a jump or an event changed it at the very end
  double last_time_ = 0;
};

/// A solve that could not go on.
class SolveError : public std::runtime_error {
 public:
  SolveError(const std::string& message, double reached, Solution so_far)
      : std::runtime_error(message),
        t_(reached),
        partial_(std::make_shared<const Solution>(std::move(so_far))) {}

  /// The time reached.
  double t() const { return t_; }
  /// The solution up to there.
  const Solution& partial() const { return *partial_; }
  Status status() const { return partial_->status; }

 private:
  double t_;
  std::shared_ptr<const Solution> partial_;
};

}  // namespace taut
