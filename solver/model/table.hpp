#pragma once

#include <taut/linalg/portability.hpp>

#include <cstddef>
#include <initializer_list>
#include <type_traits>
#include <vector>

namespace taut {
namespace detail {

/// The elements of a table and their copy on the device, shared by all copies of it.
struct TableBlock;
TableBlock* make_table(const void* elements, std::size_t bytes);
const void* table_elements(const TableBlock* block);
/// Adds an owner. While an `Uploading` lives, it also sets `device` to the elements' place on the GPU.
void share_table(TableBlock* block, const void*& device);
void release_table(TableBlock* block) noexcept;

/// While one lives, each table that this thread copies is also uploaded.
class Uploading {
 public:
  struct Backend {
    int device;
    void* (*upload)(const void* elements, std::size_t bytes);
    void (*release)(void* memory) noexcept;
  };
  explicit Uploading(const Backend& backend);
  Uploading(const Uploading&) = delete;
  Uploading& operator=(const Uploading&) = delete;
  ~Uploading();
};

}  // namespace detail

/// A read-only array that a model can hold and index on the host and on the device. Copies share the
/// elements, which are uploaded when a model first goes to the GPU and freed with the last copy.
template <class T>
class Table {
  static_assert(std::is_trivially_copyable_v<T>, "a taut::Table holds numbers, or plain structs of numbers");

 public:
  using value_type = T;

  constexpr Table() = default;
  Table(const std::vector<T>& elements) : Table(elements.data(), elements.size()) {}
  Table(std::initializer_list<T> elements) : Table(elements.begin(), elements.size()) {}

  TAUT_FN Table(const Table& other)
      : host_(other.host_), device_(other.device_), block_(other.block_), size_(other.size_) {
#ifndef __CUDA_ARCH__
    if (block_ != nullptr) detail::share_table(block_, device_);
#endif
  }

  Table& operator=(Table other) noexcept {
    std::swap(host_, other.host_);
    std::swap(device_, other.device_);
    std::swap(block_, other.block_);
    std::swap(size_, other.size_);
    return *this;
  }

  TAUT_FN ~Table() {
#ifndef __CUDA_ARCH__
    if (block_ != nullptr) detail::release_table(block_);
#endif
  }

  TAUT_FN const T* data() const {
#ifdef __CUDA_ARCH__
    return static_cast<const T*>(device_);
#else
    return host_;
#endif
  }
  TAUT_FN const T& operator[](std::ptrdiff_t i) const { return data()[i]; }
  TAUT_FN int size() const { return size_; }
  TAUT_FN const T* begin() const { return data(); }
  TAUT_FN const T* end() const { return data() + size_; }

 private:
  Table(const T* elements, std::size_t size)
      : block_(detail::make_table(elements, size * sizeof(T))), size_(static_cast<int>(size)) {
    host_ = static_cast<const T*>(detail::table_elements(block_));
  }

  const T* host_ = nullptr;
  const void* device_ = nullptr;
  detail::TableBlock* block_ = nullptr;
  int size_ = 0;
};

}  // namespace taut
