// Pictures, through gnuplot.
#include "files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace cli {
namespace {

void draw(const std::filesystem::path& path, int width, int height, const std::string& script) {
  std::signal(SIGPIPE, SIG_IGN);  // A missing gnuplot shows in the exit status.
  replace_file(path, [&](const std::filesystem::path& draft) {
    setenv("TAUT_PICTURE", draft.c_str(), 1);  // so that the name needs no quoting
    std::FILE* gnuplot = popen("gnuplot > \"$TAUT_PICTURE\"", "w");
    const auto terminal = fmt::format("set terminal {} size {},{} background 'white' font 'sans,11'\n",
                                      path.extension() == ".svg" ? "svg" : "pngcairo", width, height);
    if (gnuplot != nullptr) std::fputs((terminal + script).c_str(), gnuplot);
    if (gnuplot == nullptr || pclose(gnuplot) != 0) {
      throw std::runtime_error("gnuplot could not draw the picture; if it is missing, install gnuplot-nox");
    }
  });
}

/// Whether the middle step falls so early that most steps would pile up at the left edge.
bool wants_log_time(const Rows& rows) {
  const double middle = rows[rows.count() / 2][0];
  return middle > 0 && middle < 1e-2 * rows[rows.count() - 1][0];
}

/// The foot of a logarithmic axis, if the state is not negative and its components peak decades apart; or
/// zero.
double log_floor(const Rows& rows) {
  double lowest_peak = HUGE_VAL;
  double highest_peak = 0;
  for (std::size_t i = 1; i < rows.width; ++i) {
    double peak = 0;
    double trough = 0;
    for (std::size_t k = 0; k < rows.count(); ++k) {
      peak = std::max(peak, rows[k][i]);
      trough = std::min(trough, rows[k][i]);
    }
    if (trough < -1e-3 * peak) return 0;
    if (peak > 0) lowest_peak = std::min(lowest_peak, peak);
    highest_peak = std::max(highest_peak, peak);
  }
  if (highest_peak <= 50 * lowest_peak) return 0;
  return std::pow(10, std::floor(std::log10(std::max(1e-6 * lowest_peak, 1e-18 * highest_peak))));
}

}  // namespace

void plot_series(const std::filesystem::path& path, const std::string& title, const Rows& rows) {
  constexpr std::size_t most_in_key = 24;
  std::string script = "$rows << END\n";
  for (std::size_t k = 0; k < rows.count(); ++k)
    script += fmt::format("{}\n", fmt::join(rows[k], rows[k] + rows.width, " "));
  script += fmt::format(
      "END\nset title '{}' noenhanced\nset xlabel 't'\nset grid lc 'gray80'\nset autoscale xfix\n", title);
  script += rows.width <= most_in_key ? "set key outside\n" : "unset key\n";
  if (wants_log_time(rows)) script += "set logscale x\nset format x '10^{%T}'\n";
  if (const double floor = log_floor(rows); floor > 0) {
    script += fmt::format("set logscale y\nset format y '10^{{%T}}'\nset yrange [{}<*:*]\n", floor);
  }
  script += fmt::format("plot for [i=0:{}] $rows using 1:i+2 with lines lw 2 dt 1+i/8 title 'y'.i\n",
                        rows.width - 2);
  draw(path, 900, 560, script);
}

void plot_fields(const std::filesystem::path& path, const std::string& title, const Rows& rows, int points) {
  const double* last = rows[rows.count() - 1];
  const int species = static_cast<int>(rows.width - 1) / (points * points);
  const int stride = (points + 511) / 512;  // no more points than pixels
  std::string script;
  for (int s = 0; s < species; ++s) {
    script += fmt::format("$field{} << END\n", s);
    for (int y = 0; y < points; y += stride) {
      for (int x = 0; x < points; x += stride)
        script += fmt::format("{:.7g} ", last[1 + s + species * (x + points * y)]);
      script += '\n';
    }
    script += "END\n";
  }
  script +=
      fmt::format("set multiplot layout 1,{} title '{} at t = {:g}' noenhanced\n", species, title, last[0]);
  script +=
      "set size square\nunset key\nset autoscale xfix\nset autoscale yfix\nset rmargin 4\n"
      "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n";
  for (int s = 0; s < species; ++s) {
    script += fmt::format(
        "set title 'species {0}'\nplot $field{0} matrix using ($1*{1}):($2*{1}):3 with image\n", s, stride);
  }
  draw(path, 600 * species, 540, script + "unset multiplot\n");
}

}  // namespace cli
