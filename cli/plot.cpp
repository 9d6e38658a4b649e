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

/// How large the components of a state get.
struct Peaks {
  double lowest = HUGE_VAL;
  double highest = 0;
  bool negative = false;

  explicit Peaks(const Rows& rows) {
    for (std::size_t i = 1; i < rows.width; ++i) {
      double peak = 0;
      double trough = 0;
      for (std::size_t k = 0; k < rows.count(); ++k) {
        peak = std::max(peak, std::abs(rows[k][i]));
        trough = std::min(trough, rows[k][i]);
      }
      negative = negative || trough < -1e-3 * peak;
      if (peak > 0) lowest = std::min(lowest, peak);
      highest = std::max(highest, peak);
    }
  }

  /// Whether one linear axis would hide the smallest.
  bool far_apart() const { return highest > 50 * lowest; }
};

/// The bottom of a logarithmic axis. A rise from zero that a linear time axis hides does not lower it.
double log_floor(const Rows& rows, const Peaks& peaks) {
  const double hidden = wants_log_time(rows) ? 0 : 1e-2 * rows[rows.count() - 1][0];
  double least = peaks.lowest;
  for (std::size_t k = 0; k < rows.count(); ++k) {
    if (rows[k][0] >= hidden) least = std::min(least, *std::min_element(rows[k] + 1, rows[k] + rows.width));
  }
  return std::pow(10, std::floor(std::log10(std::max({least, 1e-6 * peaks.lowest, 1e-18 * peaks.highest}))));
}

/// The last row before a species has died away, after which its field would show only noise.
const double* last_row_with(const Rows& rows, int species, int all_species) {
  const double* last = rows[0];
  double highest = 0;
  for (std::size_t k = 0; k < rows.count(); ++k) {
    double peak = 0;
    for (std::size_t i = 1 + species; i < rows.width; i += all_species)
      peak = std::max(peak, std::abs(rows[k][i]));
    highest = std::max(highest, peak);
    if (peak >= 1e-4 * highest) last = rows[k];
  }
  return last;
}

}  // namespace

void plot_series(const std::filesystem::path& path, const std::string& title, const Rows& rows) {
  constexpr std::size_t most_in_key = 24;
  constexpr std::size_t most_panels = 4;
  std::string script = "$rows << END\n";
  for (std::size_t k = 0; k < rows.count(); ++k)
    script += fmt::format("{}\n", fmt::join(rows[k], rows[k] + rows.width, " "));
  script += fmt::format(
      "END\nset title '{}' noenhanced\nset xlabel 't'\nset grid lc 'gray80'\nset autoscale xfix\n", title);
  script += rows.width <= most_in_key ? "set key outside\n" : "unset key\n";
  if (wants_log_time(rows)) script += "set logscale x\nset format x '10^{%T}'\n";
  const Peaks peaks(rows);
  const std::size_t size = rows.width - 1;
  if (peaks.far_apart() && !peaks.negative) {
    script += fmt::format("set logscale y\nset format y '10^{{%T}}'\nset yrange [{}<*:{}]\n",
                          log_floor(rows, peaks), 3 * peaks.highest);
  }
  constexpr auto line = "$rows using 1:i+2 with lines lw 2 lt i+1 dt 1+i/8 title 'y'.i";
  if (peaks.far_apart() && peaks.negative && size <= most_panels) {
    script += fmt::format("set multiplot layout {},1\nset lmargin 10\n", size);
    script += fmt::format("do for [i=0:{}] {{\nplot {}\nunset title\n}}\nunset multiplot\n", size - 1, line);
  } else {
    script += fmt::format("plot for [i=0:{}] {}\n", size - 1, line);
  }
  draw(path, 900, 560, script);
}

void plot_fields(const std::filesystem::path& path, const std::string& title, const Rows& rows, int points) {
  const int species = static_cast<int>(rows.width - 1) / (points * points);
  const int stride = (points + 511) / 512;  // no more points than pixels
  std::string script = fmt::format("set multiplot layout 1,{} title '{}' noenhanced\n", species, title);
  script +=
      "set size square\nunset key\nset autoscale xfix\nset autoscale yfix\nset rmargin 4\n"
      "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n";
  std::string fields;
  for (int s = 0; s < species; ++s) {
    const double* row = last_row_with(rows, s, species);
    fields += fmt::format("$field{} << END\n", s);
    for (int y = 0; y < points; y += stride) {
      for (int x = 0; x < points; x += stride)
        fields += fmt::format("{:.7g} ", row[1 + s + species * (x + points * y)]);
      fields += '\n';
    }
    fields += "END\n";
    script += fmt::format("set title 'species {} at t = {:g}'\n", s, row[0]);
    script += fmt::format("plot $field{0} matrix using ($1*{1}):($2*{1}):3 with image\n", s, stride);
  }
  draw(path, 600 * species, 540, fields + script + "unset multiplot\n");
}

}  // namespace cli
