#include "request.hpp"

#include <taut/linalg/error.hpp>
#if TAUT_WITH_GPU
#include <taut/gpu/runtime.hpp>
#endif

#include <fmt/format.h>

#include <atomic>
#include <charconv>
#include <csignal>

namespace cli {

using taut::InputError;

double parse_number(std::string_view text, std::string_view where) {
  double value = 0;
  const char* last = text.data() + text.size();
  const auto [end, failure] = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), last, value);
  if (failure != std::errc{} || end != last || !std::isfinite(value)) {
    throw InputError(fmt::format("{}: '{}' is not a number; write one like 0.5 or 3e7", where, text));
  }
  return value;
}

std::size_t parameter_index(const taut::problems::Description& about, std::string_view name) {
  const auto found = std::ranges::find(about.parameters, name);
  if (found != about.parameters.end()) return static_cast<std::size_t>(found - about.parameters.begin());
  if (about.parameters.empty()) throw InputError(fmt::format("{} has no parameters", about.name));
  throw InputError(fmt::format("{} has no parameter named '{}'; choose from {}", about.name, name,
                               fmt::join(about.parameters, ", ")));
}

std::function<taut::Action(double)> watch_progress() {
  static std::atomic<bool> stop_requested = false;
  std::signal(SIGINT, [](int) {
    stop_requested = true;
    std::signal(SIGINT, SIG_DFL);  // A second one does not wait.
  });
  return [bar = taut::progress_bar()](double done) {
    bar(done);
    return stop_requested ? taut::stop : taut::resume;
  };
}

taut::problems::AnyStandard Request::standard() const {
  auto standard = taut::problems::find(problem, points);
  const auto adapt = [&](auto& typed) {
    const std::vector<double> published = typed.problem.p;
    for (const std::string_view assignment : assignments) {
      const std::size_t equals = assignment.find('=');
      if (equals == std::string_view::npos)
        throw InputError(fmt::format("--set {}: write NAME=VALUE", assignment));
      typed.problem.p[parameter_index(typed, assignment.substr(0, equals))] =
          parse_number(assignment.substr(equals + 1), "--set");
    }
    if (typed.problem.p != published) typed.reference = {};
    typed.problem.t1 = end.value_or(typed.problem.t1);
  };
  std::visit(adapt, standard);
  return standard;
}

taut::Options Request::options(const taut::problems::Description& about) const {
  return {.rtol = rtol, .atol = atol ? taut::Tolerance(*atol) : about.atol(rtol), .save_at = save_at};
}

bool Request::on_gpu() const {
  if (device == "cpu") return false;
#if TAUT_WITH_GPU
  if (taut::gpu_available()) return true;
  const char* cause = "no usable NVIDIA GPU was found";
#else
  const char* cause = "this taut was built without CUDA";
#endif
  if (device == "auto") return false;
  throw InputError(fmt::format("{}; use --device cpu", cause));
}

}  // namespace cli
