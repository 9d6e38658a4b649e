#include "files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <fstream>
#include <system_error>

namespace cli {
namespace {

void write_csv(std::ostream& out, const Rows& rows) {
  out << 't';
  for (std::size_t i = 0; i + 1 < rows.width; ++i) out << ",y" << i;
  out << '\n';
  for (std::size_t k = 0; k < rows.count(); ++k)
    out << fmt::format("{}\n", fmt::join(rows[k], rows[k] + rows.width, ","));
}

/// Version 1.0 of the format: a magic string, and a header padded so that the data starts at byte 128.
void write_npy(std::ostream& out, const Rows& rows) {
  constexpr char header_size = 118;
  const auto header =
      fmt::format("{{'descr': '{}f8', 'fortran_order': False, 'shape': ({}, {})}}",
                  std::endian::native == std::endian::little ? '<' : '>', rows.count(), rows.width);
  out << "\x93NUMPY" << '\1' << '\0' << header_size << '\0'
      << fmt::format("{:{}}\n", header, header_size - 1);
  out.write(reinterpret_cast<const char*>(rows.values.data()),
            static_cast<std::streamsize>(rows.values.size() * sizeof(double)));
}

}  // namespace

void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write) {
  const std::filesystem::path draft = fmt::format("{}.{}.part", path.string(), getpid());
  try {
    write(draft);
    std::filesystem::rename(draft, path);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(draft, ignored);
    throw;
  }
}

void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write) {
  replace_file(path, [&](const std::filesystem::path& draft) {
    std::ofstream out(draft, std::ios::binary);
    write(out);
    out.close();
    if (!out) throw std::system_error(errno, std::generic_category(), "cannot write " + path.string());
  });
}

void write_rows(const std::filesystem::path& path, const Rows& rows) {
  write_file(path,
             [&](std::ostream& out) { (path.extension() == ".npy" ? write_npy : write_csv)(out, rows); });
}

}  // namespace cli
