// What the command line asks for.
#pragma once

#include <taut/problems/catalogue.hpp>

#include <optional>

namespace cli {

enum ExitCode { success = 0, failed = 1, bad_input = 2, interrupted = 130 };

struct Request {
  std::string problem;
  std::string method = "automatic";
  std::string device = "cpu";
  double rtol = 1e-6;
  std::optional<double> atol;
  std::vector<std::string> assignments;
  int points = 0;
  std::optional<double> end;
  std::vector<double> save_at;
  std::string output;
  std::string plot;
  bool json = false;
  std::string parameter_file;
  std::vector<std::string> ranges;

  /// The problem with the size, end and parameters asked for.
  taut::problems::AnyStandard standard() const;
  taut::Options options(const taut::problems::Description& about) const;
  /// Throws if the GPU is demanded and there is none.
  bool on_gpu() const;
};

/// These throw an InputError that starts with `where`, or that lists the valid names.
double parse_number(std::string_view text, std::string_view where);
std::size_t parameter_index(const taut::problems::Description& about, std::string_view name);

/// For Options::progress: shows it on a terminal, and cancels the solve after Ctrl-C.
std::function<taut::Action(double)> watch_progress();

ExitCode list();
ExitCode run(const Request& request);
ExitCode sweep(const Request& request);

}  // namespace cli
