#include "members.hpp"
#include "request.hpp"

#include <taut/linalg/error.hpp>

#include <fmt/core.h>

#include <fstream>
#include <sstream>

namespace cli {
namespace {

using taut::InputError;

std::string trimmed(const std::string& text) {
  const std::size_t first = text.find_first_not_of(" \t");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t") + 1 - first);
}

/// Without quotes, padding, or the empty cells at its end.
std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells(1);
  bool quoted = false;
  for (const char letter : line) {
    if (letter == '"') {
      quoted = !quoted;
    } else if (letter == separator && !quoted) {
      cells.emplace_back();
    } else {
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) cell = trimmed(cell);
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::vector<std::string> lines_of(const std::string& file) {
  std::ostringstream buffer;
  buffer << std::ifstream(file, std::ios::binary).rdbuf();
  const std::string text = buffer.str();
  if (text.find('\0') != std::string::npos)
    throw InputError(fmt::format("{} is not UTF-8 text; save it as CSV", file));
  std::vector<std::string> lines(1);
  for (std::size_t k = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; k < text.size(); ++k) {
    if (text.compare(k, 2, "\r\n") == 0) continue;
    if (text[k] == '\r' || text[k] == '\n') {
      lines.emplace_back();
    } else {
      lines.back() += text[k];
    }
  }
  return lines;
}

std::vector<double> range_values(const std::string& range, std::string_view bounds) {
  const std::vector<std::string> parts = cells_of(bounds, ':');
  const bool logarithmic = parts.size() == 4 && parts[3] == "log";
  const std::string where = "--range " + range;
  if (parts.size() != 3 && !logarithmic)
    throw InputError(where + ": write NAME=LOW:HIGH:COUNT, with :log after it if wanted");
  const double low = parse_number(parts[0], where);
  const double high = parse_number(parts[1], where);
  const double count = parse_number(parts[2], where);
  if (count < 1 || count > 1e8 || count != std::floor(count))
    throw InputError(where + ": the count must be a whole number from 1 to 1e8");
  if (logarithmic && !(low * high > 0)) throw InputError(where + ": a logarithmic range cannot include zero");
  std::vector<double> values = {low};
  for (int k = 1; k < count; ++k) {
    const double part = k / (count - 1);
    values.push_back(logarithmic && part < 1 ? low * std::pow(high / low, part) : std::lerp(low, high, part));
  }
  return values;
}

}  // namespace

Members read_members(const std::string& file) {
  const std::vector<std::string> lines = lines_of(file);
  const auto holds = [&](char letter) {
    return std::ranges::any_of(lines,
                               [&](const auto& line) { return line.find(letter) != std::string::npos; });
  };
  const char separator = holds(';') ? ';' : ',';
  Members members{{}, {0}};
  for (std::size_t row = 0; row < lines.size(); ++row) {
    std::vector<std::string> cells = cells_of(lines[row], separator);
    if (cells.empty()) continue;
    if (members.names.empty()) {
      members = {cells, {cells.size()}};
      continue;
    }
    if (cells.size() > members.names.size()) {
      throw InputError(fmt::format("{}, row {}, column {}: this column has no name in the heading", file,
                                   row + 1, cells.size()));
    }
    cells.resize(members.names.size());
    for (std::size_t column = 0; column < cells.size(); ++column) {
      if (separator == ';') std::ranges::replace(cells[column], ',', '.');
      members.values.values.push_back(parse_number(
          cells[column],
          fmt::format("{}, row {}, column {} ({})", file, row + 1, column + 1, members.names[column])));
    }
  }
  if (members.values.values.empty())
    throw InputError(
        fmt::format("{} has no members; give a heading of parameter names, then a row for each", file));
  return members;
}

Members combine_ranges(const std::vector<std::string>& ranges) {
  constexpr std::size_t most = 100'000'000;
  Members members{{}, {ranges.size()}};
  std::vector<std::vector<double>> axes;
  std::size_t count = 1;
  for (const std::string& range : ranges) {
    const std::size_t equals = range.find('=');
    members.names.push_back(range.substr(0, equals));
    axes.push_back(range_values(range, equals == std::string::npos ? "" : range.substr(equals + 1)));
    count *= axes.back().size();
    if (count > most)
      throw InputError(fmt::format("the ranges make more than {} members; use smaller counts", most));
  }
  for (std::size_t m = 0; m < count; ++m) {
    std::size_t period = count;
    for (const auto& axis : axes) {
      period /= axis.size();
      members.values.values.push_back(axis[m / period % axis.size()]);
    }
  }
  return members;
}

}  // namespace cli
