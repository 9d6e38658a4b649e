#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

namespace taut {
namespace detail {

struct FreeBlock {
  std::align_val_t alignment;
  std::size_t skew;
  void operator()(std::byte* start) const { ::operator delete(start - skew, alignment); }
};

using Block = std::unique_ptr<std::byte, FreeBlock>;

/// Memory for an array, placed so that passes over several arrays run fast. It starts on a cache line.
Block allocate_block(std::size_t count, std::size_t bytes_each);

/// Spares large memory that has yet to be written most of its page faults.
void prefer_huge_pages(void* start, std::size_t bytes);

}  // namespace detail

/// Heap storage whose elements start unset, so that memory is first touched by the pass that fills it.
template <class T>
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(std::size_t size) : block_(detail::allocate_block(size, sizeof(T))), size_(size) {
    std::uninitialized_default_construct_n(data(), size);
  }
  HostArray(const HostArray& other) : HostArray(other.size_) { std::copy_n(other.data(), size_, data()); }
  HostArray(HostArray&& other) noexcept
      : block_(std::move(other.block_)), size_(std::exchange(other.size_, 0)) {}
  HostArray& operator=(HostArray other) noexcept {
    block_.swap(other.block_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~HostArray() {}  // NOLINT(modernize-use-equals-default): nvcc would compile a defaulted one for the device

  T* data() { return reinterpret_cast<T*>(block_.get()); }
  const T* data() const { return reinterpret_cast<const T*>(block_.get()); }
  std::size_t size() const { return size_; }

 private:
  static_assert(std::is_trivially_destructible_v<T>);

  detail::Block block_;
  std::size_t size_ = 0;
};

}  // namespace taut
