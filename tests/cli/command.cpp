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
  // The slowest mode decays as exp(-2 pi^2 t), so only rounding is left at t = 10.
  REQUIRE(taut("run heat2d --save-at 0,0.1,10 --plot field.svg") == 0);
  CHECK(read("field.svg").find("species 0 at t = 0.1<") != std::string::npos);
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
      {"sweep robertson", "--range"},
      {"sweep robertson --range k1=1:2", "LOW:HIGH:COUNT"},
      {"sweep robertson --range k1=0:2:3:log", "zero"},
      {"sweep robertson --range k1=1:2:2 --range k1=1:2:2", "twice"},
      {"sweep brusselator2d --range a=1:2:2", "pollu"},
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
  CHECK(taut("run vdpol --end 1e9 --rtol 1e-12 --method bdf -o rows.npy --json", INTERRUPT " 5") == 130);
  CHECK(json::parse(out)["t"] < 1e9);
  CHECK(read("rows.npy").size() > 1000);
}

TEST_CASE_FIXTURE(Session, "Ctrl-C keeps the members that a sweep has solved") {
  CHECK(taut("sweep coagulation --range a=100:100:2000 --rtol 1e-12 -o results.csv", INTERRUPT " 10") == 130);
  const std::string csv = read("results.csv");
  CHECK(csv.find("\n0,100,ok,10,0.") != std::string::npos);
  CHECK(csv.find("\n1999,100,\"cancelled\",10,nan") != std::string::npos);
}

TEST_CASE_FIXTURE(Session, "progress shows on a terminal only" *
                               doctest::skip(std::system("command -v script > /dev/null") != 0)) {
  const std::string command = INTERRUPT " 80 '" COMMAND "' run brusselator2d --size 32 --end 1e6";
  CHECK(std::system(("script -qc \"" + command + "\" /dev/null < /dev/null > terminal").c_str()) == 0);
  CHECK(read("terminal").find("]  0%") != std::string::npos);
  CHECK(std::system((command + " > piped 2>&1; grep -q interrupted piped").c_str()) == 0);
  CHECK(read("piped").find('%') == std::string::npos);
}

TEST_CASE_FIXTURE(Session, "a sweep over ranges has every combination") {
  REQUIRE(taut("sweep robertson --range k1=1:100:3:log --range k3=0:4:2 --set k2=0 --end 1 --save-at 0,1") ==
          0);
  CHECK(out.starts_with("member,k1,k3,status,t,y0,y1,y2\n0,1,0,ok,0,1,0,0\n0,1,0,ok,1,0.36787"));
  CHECK(says("\n3,10,4,ok,1,4.5"));
  CHECK(std::ranges::count(out, '\n') == 1 + 6 * 2);
}

TEST_CASE_FIXTURE(Session, "a file as a spreadsheet saves it gives the same sweep as a clean one") {
  std::ofstream("members.csv") << "k1,k2\n0.04,1e4\n0.5,200\n";
  REQUIRE(taut("sweep robertson --parameters members.csv --end 40") == 0);
  const std::string clean = out;
  CHECK(says("0,0.04,10000,ok,40,0.7158"));
  for (const char* text :
       {"\xEF\xBB\xBF\"k1\", \"k2\",\r\n0.04,1.00E+04,\r\n,,\r\n\"0.5\",200", "k1;k2\r0,04;1E4\r0,5;200\r",
        "Runs, May\n\nK1\t\tK2\tRemarks\n0.04\t\t10000\tfirst, 1.5 h\n0.5\t\t200\n",
        "sep=;\nk1;k2\n0.04;1e4\n0.5;200\n"}) {
    std::ofstream("members.csv") << text;
    CHECK(taut("sweep robertson --parameters members.csv --end 40") == 0);
    CHECK(out == clean);
  }
  const std::pair<const char*, const char*> refused[] = {
      {"k1,k2\n0.04,1e4\n0.5,n/a\n", "row 3, column 2 (k2): 'n/a'"},
      {"k1;k2\n0,04;10.000\n", "row 2, column 2 (k2): '10.000' is unclear"},
      {"k1\tk2\n1\t10,000\n", "'10,000' is unclear"},
      {"k1,kk2\n0.04,1e4\n", "'kk2' is no parameter"},
      {"k1\n0,04\n", "column 2: the heading has no name"},
      {"0.04,1e4\n", "k1, k2, k3"},
  };
  for (const auto& test : refused) {
    std::ofstream("members.csv") << test.first;
    CHECK(taut("sweep robertson --parameters members.csv") == 2);
    CHECK_MESSAGE(says(test.second), err);
  }
}

TEST_CASE_FIXTURE(Session, "a member that fails has its own status") {
  std::ofstream("members.csv") << "k1\n-1e3\n0.04\n";
  CHECK(taut("sweep robertson --parameters members.csv --end 40 -o results.csv") == 1);
  CHECK(says("1 failed"));
  CHECK(read("results.csv").find("nan\n1,0.04,ok,40,0.7158") != std::string::npos);
}
