// Tables of numbers, and the files made from them. A file appears whole or not at all.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace cli {

/// A table by rows. In those that are written or drawn, a row is a time followed by a state.
struct Rows {
  std::size_t width;
  std::vector<double> values{};

  std::size_t count() const { return values.size() / width; }
  const double* operator[](std::size_t k) const { return &values[k * width]; }
};

/// Has `write` make a file beside `path`, which then takes its place.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write);
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);

/// As CSV or NumPy's format, by the extension.
void write_rows(const std::filesystem::path& path, const Rows& rows);

void plot_series(const std::filesystem::path& path, const std::string& title, const Rows& rows);
/// A panel for each species, at the last saved time by which it has not died away.
void plot_fields(const std::filesystem::path& path, const std::string& title, const Rows& rows, int points);

}  // namespace cli
