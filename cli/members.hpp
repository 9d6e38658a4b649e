// The parameters of a sweep's members, from a file or from ranges.
#pragma once

#include "files.hpp"

namespace cli {

struct Members {
  std::vector<std::string> names;
  Rows values;  ///< a row for each member, and a column for each name
};

/// CSV with a heading of names, also as spreadsheets save it: with a byte-order mark, CRLF, quotes, empty
/// rows and columns, or semicolons and decimal commas.
Members read_members(const std::string& file);

/// Every combination of ranges like NAME=LOW:HIGH:COUNT or NAME=LOW:HIGH:COUNT:log. The last varies fastest.
Members combine_ranges(const std::vector<std::string>& ranges);

}  // namespace cli
