#include "members.hpp"
#include "request.hpp"

#include <taut/linalg/error.hpp>

#include <fmt/format.h>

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
  if (text.contains('\0')) throw InputError(fmt::format("{} is not UTF-8 text; save it as CSV", file));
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

std::string lowered(std::string text) {
  for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return text;
}

struct Line {
  std::size_t number;
  std::vector<std::string> cells;

  std::string cell(std::size_t column) const { return column < cells.size() ? cells[column] : ""; }
};

struct Sheet {
  char separator;
  Line heading;
  std::size_t width = heading.cells.size();
  std::vector<Line> rows{};
};

char separator_of(const std::string& heading) {
  for (const char separator : {';', ',', '\t'}) {
    if (heading.contains(separator)) return separator;
  }
  return ',';
}

/// The heading is the first line that names a parameter. Titles above it are left out.
Sheet sheet_of(const std::string& file, const taut::problems::Description& about) {
  const std::vector<std::string> lines = lines_of(file);
  const auto is_parameter = [&](const std::string& cell) {
    return std::ranges::count(about.parameters, lowered(cell)) > 0;
  };
  for (std::size_t k = 0; k < lines.size(); ++k) {
    const char separator = separator_of(lines[k]);
    Sheet sheet{separator, {k + 1, cells_of(lines[k], separator)}};
    if (std::ranges::none_of(sheet.heading.cells, is_parameter)) continue;
    while (++k < lines.size()) {
      Line row{k + 1, cells_of(lines[k], separator)};
      sheet.width = std::max(sheet.width, row.cells.size());
      if (!row.cells.empty()) sheet.rows.push_back(std::move(row));
    }
    if (!sheet.rows.empty()) return sheet;
  }
  throw InputError(
      fmt::format("{} has no members; give a heading with some of {}, then a row for each member", file,
                  fmt::join(about.parameters, ", ")));
}

bool is_numeric(const std::string& cell) {
  return cell.find_first_of("0123456789") != std::string::npos &&
         cell.find_first_not_of("+-.,eE0123456789") == std::string::npos;
}

/// Like 1.234 or 10,000, whose mark may be a decimal one or may set off the thousands.
bool is_ambiguous(const std::string& cell) {
  const std::size_t mark = cell.find_first_of(".,");
  return mark != std::string::npos && cell.size() - mark == 4 && cell.find_first_of("123456789") < mark &&
         cell.find_first_of("eE") == std::string::npos;
}

/// As the first number that leaves no doubt has it, or else as the separator suggests.
char decimal_mark(const Sheet& sheet) {
  if (sheet.separator == ',') return '.';
  for (const Line& row : sheet.rows) {
    for (const std::string& cell : row.cells) {
      const std::size_t mark = cell.find_last_of(".,");
      if (mark != std::string::npos && is_numeric(cell) && !is_ambiguous(cell)) return cell[mark];
    }
  }
  return sheet.separator == ';' ? ',' : '.';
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

Members read_members(const std::string& file, const taut::problems::Description& about) {
  const Sheet sheet = sheet_of(file, about);
  const char mark = decimal_mark(sheet);
  Members members{{}, {0}};
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < sheet.width; ++column) {
    const std::string name = lowered(sheet.heading.cell(column));
    if (std::ranges::count(about.parameters, name) > 0) {
      members.names.push_back(name);
      columns.push_back(column);
      continue;
    }
    // Remarks may be passed over, but numbers under another name are most likely a mistyped parameter.
    const auto numbered =
        std::ranges::find_if(sheet.rows, [&](const Line& row) { return is_numeric(row.cell(column)); });
    if (numbered == sheet.rows.end()) continue;
    throw InputError(fmt::format(
        "{}, row {}, column {}: {}; name this column one of {}, or remove it", file, numbered->number,
        column + 1, name.empty() ? "the heading has no name for it" : "'" + name + "' is no parameter",
        fmt::join(about.parameters, ", ")));
  }
  members.values.width = columns.size();
  for (const Line& row : sheet.rows) {
    for (std::size_t j = 0; j < columns.size(); ++j) {
      std::string cell = row.cell(columns[j]);
      const auto where =
          fmt::format("{}, row {}, column {} ({})", file, row.number, columns[j] + 1, members.names[j]);
      if (is_ambiguous(cell) && !cell.contains(mark)) {
        throw InputError(
            fmt::format("{}: '{}' is unclear; use '{}' as the decimal mark, and no thousands separators",
                        where, cell, mark));
      }
      std::ranges::replace(cell, ',', '.');
      members.values.values.push_back(parse_number(cell, where));
    }
  }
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
