// The parameters of a sweep's members, from a file or from ranges.
#pragma once

#include "files.hpp"

#include <taut/problems/standard.hpp>

namespace cli {

struct Members {
  std::vector<std::string> names;
  Rows values;  ///< a row for each member, and a column for each name
};

/// CSV with a heading of names, also as spreadsheets save it: with a byte-order mark, CRLF, quotes, a title,
/// remarks, empty rows and columns, tabs, or semicolons and decimal commas.
Members read_members(const std::string& file, const taut::problems::Description& about);

/// Every combination of ranges like NAME=LOW:HIGH:COUNT or NAME=LOW:HIGH:COUNT:log. The last varies fastest.
Members combine_ranges(const std::vector<std::string>& ranges);

}  // namespace cli
