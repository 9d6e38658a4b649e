// The taut command, run as a user runs it.
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <nlohmann/json.hpp>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace {

using doctest::Approx;
using nlohmann::json;

/// An empty folder to work in.
struct Session {
  Session() {
    std::filesystem::remove_all(SCRATCH);
    std::filesystem::create_directories(SCRATCH);
    std::filesystem::current_path(SCRATCH);
  }

  static std::string read(const std::string& file) {
    std::ostringstream text;
    text << std::ifstream(file, std::ios::binary).rdbuf();
    return text.str();
  }

  /// The exit code.
  int taut(const std::string& arguments, const std::string& launcher = "") {
    const int status = std::system((launcher + " '" COMMAND "' " + arguments + " > out 2> err").c_str());
    out = read("out");
    err = read("err");
    return WEXITSTATUS(status);
  }

  bool says(const char* text) const { return (out + err).find(text) != std::string::npos; }

  std::string out;
  std::string err;
};

}  // namespace

TEST_CASE_FIXTURE(Session, "each listed problem runs to its end with defaults") {
  REQUIRE(taut("list") == 0);
  std::istringstream lines(out);
  std::string line;
  std::getline(lines, line);
  int count = 0;
  for (; std::getline(lines, line); ++count) {
    std::string name;
    std::size_t size = 0;
    double end = 0;
    std::istringstream(line) >> name >> size >> end;
    INFO(name);
    REQUIRE_MESSAGE(taut("run " + name + " --json") == 0, err);
    const json result = json::parse(out);
    CHECK(result["y"].size() == size);
    CHECK(result["t"].get<double>() == Approx(end));
    CHECK(result["stats"]["steps"].get<int>() > 0);
  }
  CHECK(count == 16);
}

TEST_CASE_FIXTURE(Session, "method and tolerances are heeded") {
  REQUIRE(taut("run orego --method bdf --rtol 1e-10 --atol 1e-10 --device cpu --json") == 0);
  const json tight = json::parse(out);
  CHECK(tight["y"][1].get<double>() == Approx(1228.178521549917).epsilon(1e-7));
  CHECK(tight["error"].get<double>() < 1e-7);
  REQUIRE(taut("run orego --method bdf --json") == 0);
  CHECK(json::parse(out)["stats"]["steps"] < tight["stats"]["steps"]);
  REQUIRE(taut("run orego --method radau5 --rtol 1e-10 --atol 1e-10 --json") == 0);
  CHECK(json::parse(out)["stats"]["steps"] != tight["stats"]["steps"]);
}

TEST_CASE_FIXTURE(Session, "parameters, the end and a grid's size can be changed") {
  REQUIRE(taut("run robertson --set k1=0.5 --set k2=0 --end 2 --json") == 0);
  const json result = json::parse(out);
  CHECK(result["t"] == 2);
  CHECK(result["y"][0].get<double>() == Approx(std::exp(-1.0)));
  CHECK(!result.contains("error"));
  REQUIRE(taut("run heat2d --size 7 --json") == 0);
  CHECK(json::parse(out)["y"].size() == 49);
}

TEST_CASE_FIXTURE(Session, "saved rows go to CSV and to NumPy's format") {
  REQUIRE(taut("run robertson --save-at 0,40 -o rows.csv") == 0);
  CHECK(says("error"));
  const std::string csv = read("rows.csv");
  CHECK(csv.starts_with("t,y0,y1,y2\n0,1,0,0\n40,0.7158"));
  CHECK(std::ranges::count(csv, '\n') == 3);

  REQUIRE(taut("run robertson --save-at 0,40 -o rows.npy") == 0);
  const std::string npy = read("rows.npy");
  REQUIRE(npy.size() == 128 + 8 * sizeof(double));
  CHECK(npy.starts_with("\x93NUMPY"));
  CHECK(npy.find("'shape': (2, 4)") != std::string::npos);
  double values[8];
  std::memcpy(values, &npy[128], sizeof values);
  CHECK(values[4] == 40);
  CHECK(values[5] == Approx(0.715827068719));
}

TEST_CASE_FIXTURE(Session, "series and fields are drawn" *
                               doctest::skip(std::system("command -v gnuplot > /dev/null") != 0)) {
  REQUIRE(taut("run robertson --plot series.svg") == 0);
  CHECK(read("series.svg").find(">y2<") != std::string::npos);
  REQUIRE(taut("run brusselator2d --size 16 --plot \"it's.png\"") == 0);
  CHECK(read("it's.png").starts_with("\x89PNG"));
}

TEST_CASE_FIXTURE(Session, "bad input exits with 2 and says what would do") {
  const std::pair<const char*, const char*> cases[] = {
      {"", "list"},
      {"walk", "list"},
      {"run robertsen", "robertson_dae"},
      {"run hires --method euler", "radau5"},
      {"run robertson --set k9=1", "k1, k2, k3"},
      {"run robertson --set k1", "NAME=VALUE"},
      {"run robertson --set k1=fast", "'fast' is not a number"},
      {"run hires --size 10", "fixed size"},
      {"run hires --rtol -1", "rtol"},
      {"run hires --save-at 5,1", "save_at"},
      {"run hires --save-at 1e9", "save_at"},
      {"run hires -o rows.txt", ".csv"},
      {"run hires -o nowhere/rows.csv", "no folder"},
  };
  for (const auto& test : cases) {
    INFO(std::string(test.first));
    CHECK(taut(test.first) == 2);
    CHECK_MESSAGE(says(test.second), err);
  }
  CHECK(taut("run hires --device gpu", "CUDA_VISIBLE_DEVICES=") == 2);
  CHECK(says("--device cpu"));
}

TEST_CASE_FIXTURE(Session, "a failed solve exits with 1 and leaves an earlier file whole") {
  std::ofstream("rows.csv") << "earlier";
  CHECK(taut("run brusselator2d --size 4 --set a=-1000 -o rows.csv") == 1);
  CHECK(read("rows.csv") == "earlier");
}

TEST_CASE_FIXTURE(Session, "Ctrl-C keeps the rows so far") {
  CHECK(taut("run vdpol --end 1e9 --rtol 1e-12 --method bdf -o rows.npy --json",
             "timeout --preserve-status -s INT 0.3") == 130);
  CHECK(json::parse(out)["t"] < 1e9);
  CHECK(read("rows.npy").size() > 1000);
}
