#include <harness/python.hpp>

#include <fmt/core.h>
#include <unistd.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace bench {
namespace {

using nlohmann::json;

struct TemporaryFile {
  explicit TemporaryFile(const char* role)
      : path(std::filesystem::temp_directory_path() / fmt::format("taut-{}-{}", getpid(), role)) {}
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile() { std::remove(path.c_str()); }
  std::string path;
};

/// Null if the script fails, in which case it has said why.
json ask(const Settings& settings, const char* script, const json& request) {
  const TemporaryFile in("request");
  const TemporaryFile out("reply");
  std::ofstream(in.path) << request;
  const auto command =
      fmt::format("'{}' '{}/{}' '{}' > '{}'", settings.python, settings.scripts, script, in.path, out.path);
  return std::system(command.c_str()) == 0 ? json::parse(std::ifstream(out.path)) : json();
}

Answer answer(const json& reply) {
  return {{.seconds = reply["seconds"], .rtol = reply.value("rtol", 0.0), .setup = reply["setup"]},
          reply["values"]};
}

}  // namespace

bool has_python_package(const Settings& settings, const std::string& package) {
  const auto command = fmt::format("'{}' -c 'import importlib.util as u; exit(not u.find_spec(\"{}\"))'",
                                   settings.python, package);
  if (std::system(command.c_str()) == 0) return true;
  fmt::print("{0} is missing: `pip install {0}`, and name that Python with --python.\n\n", package);
  return false;
}

std::vector<Answer> diffsol(const Settings& settings, const taut::problems::Description& about,
                            const peers::Task& task, const Ladder& ladder) {
  const auto smallest =
      static_cast<std::size_t>(std::ranges::min_element(about.floors) - about.floors.begin());
  json request = {{"problem", about.name}, {"y0", task.y0},          {"p", task.p},
                  {"times", task.save_at}, {"floors", about.floors}, {"limit", ladder.time_limit}};
  for (const double rtol : ladder.rungs())
    request["tolerances"].push_back({rtol, about.atol(rtol)[smallest]});
  std::vector<Answer> answers;
  for (const json& reply : ask(settings, "run_diffsol.py", request)) answers.push_back(answer(reply));
  return answers;
}

Answer diffrax(const Settings& settings, const std::string& problem, const peers::Task& task,
               std::size_t members, const std::vector<std::size_t>& sample) {
  const TemporaryFile parameters("parameters");
  std::ofstream(parameters.path, std::ios::binary)
      .write(reinterpret_cast<const char*>(task.p.data()),
             static_cast<std::streamsize>(task.p.size() * sizeof(double)));
  const json reply = ask(settings, "run_diffrax.py",
                         {{"problem", problem},
                          {"y0", task.y0},
                          {"parameters", parameters.path},
                          {"members", members},
                          {"t1", task.save_at.back()},
                          {"rtol", task.rtol},
                          {"atol", task.atol[0]},
                          {"sample", sample}});
  return reply.is_null() ? Answer{{.seconds = 0}, {}} : answer(reply);
}

std::vector<Answer> cantera(const Settings& settings, const peers::Task& task, double floor,
                            const Ladder& ladder) {
  json request = {{"y0", task.y0}, {"pressure", task.p[0]}, {"times", task.save_at}};
  for (const double rtol : ladder.rungs()) request["tolerances"].push_back({rtol, floor * rtol});
  std::vector<Answer> answers;
  for (const json& reply : ask(settings, "run_cantera.py", request)) answers.push_back(answer(reply));
  return answers;
}

taut::chemistry::Gas gri_mech(const Settings& settings) {
  if (!settings.mechanism.empty()) return taut::chemistry::read_gas(settings.mechanism);
  const TemporaryFile tables("mechanism");
  const auto command = fmt::format("'{}' '{}' gri30.yaml '{}'", settings.python, EXPORT_SCRIPT, tables.path);
  if (std::system(command.c_str()) != 0) throw std::runtime_error("GRI-Mech 3.0 could not be exported");
  return taut::chemistry::read_gas(tables.path);
}

}  // namespace bench
