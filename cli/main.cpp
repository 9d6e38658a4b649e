#include "request.hpp"

#include <taut/linalg/error.hpp>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include <filesystem>

namespace {

CLI::Validator ends_in(const std::vector<std::string>& extensions) {
  const auto check = [=](const std::string& file) -> std::string {
    const auto folder = std::filesystem::absolute(file).parent_path();
    if (!std::filesystem::is_directory(folder)) return "there is no folder " + folder.string();
    if (std::ranges::count(extensions, std::filesystem::path(file).extension().string()) > 0) return "";
    return fmt::format("the name must end in {}", fmt::join(extensions, " or "));
  };
  return {check, ""};
}

void add_problem_options(CLI::App& command, cli::Request& request) {
  command.add_option("problem", request.problem, "A name from `taut list`")->required();
  command.add_option("--device", request.device, "Where to solve; auto takes the GPU if there is one")
      ->check(CLI::IsMember({"cpu", "gpu", "auto"}))
      ->capture_default_str();
  command.add_option("--rtol", request.rtol, "Relative tolerance")->capture_default_str();
  command.add_option("--atol", request.atol,
                     "Absolute tolerance; by default, one that suits the problem and rtol");
  command.add_option("--set", request.assignments, "Change a parameter; may be repeated")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command.add_option("--end", request.end, "The time at which to end");
  command.add_option("--save-at", request.save_at, "Times to save, separated by commas")
      ->delimiter(',')
      ->allow_extra_args(false);
}

void add_run_options(CLI::App& command, cli::Request& request) {
  std::vector<std::string> methods;
  for (const taut::Method method : taut::problems::methods) methods.emplace_back(name(method));
  add_problem_options(command, request);
  command.add_option("--method", request.method, "The integrator")
      ->check(CLI::IsMember(methods))
      ->capture_default_str();
  command.add_option("--size", request.points, "Points on each side of a grid")->check(CLI::Range(3, 16384));
  command.add_option("-o,--output", request.output, "Write the saved rows (t, y0, y1, ...) as .csv or .npy")
      ->type_name("FILE")
      ->check(ends_in({".csv", ".npy"}));
  command
      .add_option("--plot", request.plot,
                  "Draw the time series, or a grid's last fields, as .png or .svg (needs gnuplot)")
      ->type_name("FILE")
      ->check(ends_in({".png", ".svg"}));
  command.add_flag("--json", request.json, "Print the last state and the statistics as one JSON object");
  command.footer(
      "Without --save-at, a small problem saves every step, and a grid its reference times and its end.\n"
      "Ctrl-C ends the solve early and keeps the rows so far.\n\n"
      "Examples:\n"
      "  taut run robertson --plot robertson.png\n"
      "  taut run pollu --method bdf --rtol 1e-8 --set k1=0.5 --save-at 10,30,60 -o pollu.csv\n"
      "  taut run brusselator2d --size 1024 --device gpu");
}

void add_sweep_options(CLI::App& command, cli::Request& request) {
  add_problem_options(command, request);
  auto* file = command
                   .add_option("--parameters", request.parameter_file,
                               "CSV with a heading of parameter names, and a row for each member")
                   ->check(CLI::ExistingFile);
  command
      .add_option("--range", request.ranges, "Evenly spaced values; several ranges give every combination")
      ->type_name("NAME=LOW:HIGH:COUNT[:log]")
      ->allow_extra_args(false)
      ->excludes(file);
  command
      .add_option("-o,--output", request.output,
                  "Write the results to a .csv file, in place of the standard output")
      ->type_name("FILE")
      ->check(ends_in({".csv"}));
  command.footer(
      "There is a row for each member and saved time, with the member's parameters and status.\n"
      "Ctrl-C ends the sweep early and keeps the members that were solved.\n\n"
      "Example:\n"
      "  taut sweep robertson --range k1=0.02:0.08:100 --range k2=5e3:2e4:100:log --end 1e5 -o sweep.csv");
}

cli::ExitCode report(const std::exception& error, cli::ExitCode code) {
  fmt::print(stderr, "taut: {}\n", error.what());
  return code;
}

}  // namespace

int main(int argc, char** argv) {
  cli::Request request;
  CLI::App app("Solves standard stiff ODEs and DAEs on the CPU or the GPU.", "taut");
  app.set_version_flag("--version", TAUT_VERSION);
  app.footer("Exit codes: 0 success, 1 a solve failed, 2 bad input, 130 interrupted.");
  app.require_subcommand(1);
  const CLI::App* list = app.add_subcommand("list", "Show the problems");
  add_run_options(*app.add_subcommand("run", "Solve one problem"), request);
  CLI::App* sweep = app.add_subcommand("sweep", "Solve one problem for many sets of parameters");
  add_sweep_options(*sweep, request);

  try {
    app.parse(argc, argv);
    if (list->parsed()) return cli::list();
    return sweep->parsed() ? cli::sweep(request) : cli::run(request);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0 && app.get_subcommands().empty()) {
      fmt::print(stderr, "taut: give one of the subcommands below.\n\n{}", app.help());
      return cli::bad_input;
    }
    return app.exit(error) == 0 ? cli::success : cli::bad_input;
  } catch (const taut::InputError& error) {
    return report(error, cli::bad_input);
  } catch (const std::exception& error) {
    return report(error, cli::failed);
  }
}
