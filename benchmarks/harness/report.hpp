// Markdown tables, printed a row at a time.
#pragma once

#include <harness/ladder.hpp>

namespace bench {

/// A heading's width, padding included, is its column's.
class Table {
 public:
  explicit Table(const std::vector<std::string>& headings);
  void row(const std::vector<std::string>& cells) const;

 private:
  std::vector<std::size_t> widths_;
};

std::string duration(double seconds);
/// Its duration, or a dash if it did not finish.
std::string duration(const Run& run);
std::string error_text(const Run& run);
std::string work(const Run& run);

/// The peer's time over taut's: zero where taut did not finish, and infinite where only the peer did not.
double ratio(const Run& peer, const Run& taut);
std::string ratio_text(double ratio);

/// Says how the ratios stand against a target for their geometric mean and one for the least of them.
void summarize(const std::string& peer, const std::vector<double>& ratios, double mean_target,
               double least_target);

/// Prints taut beside each peer's run, at that run's error or better. `target` is for the least ratio.
class Matches {
 public:
  explicit Matches(const Settings& settings);
  void add(const std::string& name, std::vector<Run> peers, const Attempt& taut, double target) const;

 private:
  const Settings& settings_;
  Table table_;
};

}  // namespace bench
