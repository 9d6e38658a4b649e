#include <harness/report.hpp>

#include <fmt/core.h>

#include <cmath>

namespace bench {
namespace {

const char* verdict(double value, double target) { return value >= target ? "met" : "MISSED"; }

}  // namespace

Table::Table(const std::vector<std::string>& headings) {
  std::vector<std::string> rules;
  for (const std::string& heading : headings) {
    widths_.push_back(heading.size());
    rules.emplace_back(heading.size(), '-');
  }
  row(headings);
  row(rules);
}

void Table::row(const std::vector<std::string>& cells) const {
  for (std::size_t k = 0; k < cells.size(); ++k) fmt::print("| {:{}} ", cells[k], widths_.at(k));
  fmt::print("|\n");
}

std::string duration(double seconds) {
  if (seconds < 0.9995e-3) return fmt::format("{:.3g} µs", seconds * 1e6);
  return seconds < 0.9995 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} s", seconds);
}

std::string duration(const Run& run) { return run.finished() ? duration(run.seconds) : "-"; }

std::string error_text(const Run& run) { return run.finished() ? fmt::format("{:.1e}", run.error) : "-"; }

std::string work(const Run& run) {
  if (run.kernel_seconds > 0) return "kernel " + duration(run.kernel_seconds);
  if (run.steps == 0) return "";
  return run.linear_iterations == 0 ? fmt::format("{} steps", run.steps)
                                    : fmt::format("{} steps, {} its", run.steps, run.linear_iterations);
}

double ratio(const Run& peer, const Run& taut) {
  if (!taut.finished()) return 0;
  return peer.finished() ? peer.seconds / taut.seconds : never;
}

std::string ratio_text(double ratio) {
  if (ratio == 0 || ratio == never) return "-";
  return fmt::format("{:.{}f}x{}", ratio, ratio < 10 ? 2 : (ratio < 100 ? 1 : 0), ratio < 1 ? " LOSS" : "");
}

void summarize(const std::string& peer, const std::vector<double>& ratios, double mean_target,
               double least_target) {
  std::vector<double> both;
  std::ranges::copy_if(ratios, std::back_inserter(both), [](double r) { return r > 0 && r < never; });
  if (both.empty()) return fmt::print("\nAgainst {}: nothing to compare.\n", peer);
  std::ranges::sort(both);
  double logarithms = 0;
  for (const double r : both) logarithms += std::log(r);
  const double mean = std::exp(logarithms / static_cast<double>(both.size()));
  fmt::print("\nAgainst {}: geometric mean {} (target {}x: {}), median {}, least {}", peer, ratio_text(mean),
             mean_target, verdict(mean, mean_target), ratio_text(both[both.size() / 2]),
             ratio_text(both.front()));
  if (least_target > 0)
    fmt::print(" (target {}x: {})", least_target, verdict(std::ranges::min(ratios), least_target));
  fmt::print(", over {} cases. Left out: {} where taut missed the error, and {} where only the peer did.\n",
             both.size(), std::ranges::count(ratios, 0.0), std::ranges::count(ratios, never));
}

Matches::Matches(const Settings& settings)
    : settings_(settings),
      table_({"case                ", "peer                                   ", "time    ", "error  ",
              "work                ", "taut            ", "time    ", "error  ", "work                ",
              "ratio  ", "target    "}) {}

void Matches::add(const std::string& name, std::vector<Run> peers, const Attempt& taut, double target) const {
  if (peers.empty()) peers.push_back({.setup = "none"});
  std::vector<double> errors;
  for (const Run& peer : peers) errors.push_back(peer.finished() ? peer.error : settings_.error);
  const Ladder ladder{.tightest = 1e-10, .time_limit = settings_.time_limit, .verbose = settings_.verbose};
  const auto runs = settings_.runs("taut") ? cheapest(taut, errors, ladder.narrowed(settings_))
                                           : std::vector<Run>(peers.size());

  for (std::size_t k = 0; k < peers.size(); ++k) {
    const Run& peer = peers[k];
    const Run& run = runs[k];
    // A peer that was stopped gives a lower bound.
    const bool stopped = !peer.finished() && peer.seconds >= settings_.time_limit && peer.seconds < never;
    const bool compared = settings_.runs("taut") && (peer.finished() || stopped);
    const double times = compared && run.finished() ? peer.seconds / run.seconds : 0;
    const std::string over = stopped ? "> " : "";
    const std::string failure = peer.seconds < never ? "failed" : "-";
    const char* outcome = stopped && times > 0 && times < target ? "unknown" : verdict(times, target);
    table_.row({name, peer.setup, peer.finished() || stopped ? over + duration(peer.seconds) : failure,
                error_text(peer), work(peer),
                run.finished() ? fmt::format("{:.1e} {}", run.rtol, run.setup) : "-", duration(run),
                error_text(run), work(run), times > 0 ? over + ratio_text(times) : "-",
                compared ? fmt::format("{}x {}", target, outcome) : "-"});
  }
}

}  // namespace bench
