#include <taut/solver/options.hpp>

#include <fmt/core.h>
#include <unistd.h>

#include <chrono>
#include <optional>

namespace taut {
namespace {

class ProgressBar {
 public:
  Action operator()(double done) {
    using namespace std::chrono_literals;
    constexpr int width = 40;
    const Clock::time_point now = Clock::now();
    if (done >= 1) {
      if (shown_) std::fputs("\r\033[K", stderr);
      *this = {};  // for the next solve with the same options
    } else if (!start_) {
      start_ = now;
      due_ = now + 500ms;
    } else if (now >= due_) {
      fmt::print(stderr, "\r[{:<{}}] {:2}%  {} s", std::string(static_cast<std::size_t>(done * width), '#'),
                 width, static_cast<int>(100 * done), (now - *start_) / 1s);
      shown_ = true;
      due_ = now + 100ms;
    }
    return resume;
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::optional<Clock::time_point> start_;
  Clock::time_point due_;
  bool shown_ = false;
};

}  // namespace

std::function<Action(double)> progress_bar() {
  if (isatty(STDERR_FILENO) != 0) return ProgressBar();
  return [](double /*done*/) { return resume; };
}

}  // namespace taut
