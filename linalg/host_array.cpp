#include <taut/linalg/host_array.hpp>

#include <sys/mman.h>

#include <limits>
#include <memory>

namespace taut::detail {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t huge_page = std::size_t{2} << 20U;

}  // namespace

void prefer_huge_pages(void* start, std::size_t bytes) {
  // Only a hint: where the system declines, small pages do as well.
  if (std::align(huge_page, huge_page, start, bytes) != nullptr) madvise(start, bytes, MADV_HUGEPAGE);
}

Block allocate_block(std::size_t count, std::size_t bytes_each) {
  constexpr std::size_t line = 64;
  if (count > std::numeric_limits<std::size_t>::max() / 2 / bytes_each) throw std::bad_array_new_length();
  const std::size_t bytes = count * bytes_each;

  // Large blocks all start at the same place in a page, where their elements would compete for a few sets of
  // the cache. So each is moved on by some lines more than the last.
  thread_local std::size_t turn = 0;
  const std::size_t skew = bytes >= 16 * page ? turn++ * 5 * line % page : 0;
  const std::align_val_t alignment{bytes >= huge_page ? huge_page : line};
  auto* start = static_cast<std::byte*>(::operator new(skew + bytes, alignment));
  prefer_huge_pages(start, skew + bytes);
  return {start + skew, {alignment, skew}};
}

}  // namespace taut::detail
