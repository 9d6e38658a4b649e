#pragma once

#include <taut/linalg/portability.hpp>

#include <cstddef>
#include <span>
#include <type_traits>

namespace taut {

/// Borrowed elements, in host or device memory. Models receive their arrays as views.
template <class T>
class View {
 public:
  using value_type = std::remove_const_t<T>;

  constexpr View() = default;
  TAUT_FN View(T* data, int size) : data_(data), size_(size) {}

  TAUT_FN T& operator[](std::ptrdiff_t i) const { return data_[i]; }
  TAUT_FN T* data() const { return data_; }
  TAUT_FN int size() const { return size_; }
  TAUT_FN T* begin() const { return data_; }
  TAUT_FN T* end() const { return data_ + size_; }

  constexpr operator std::span<T>() const { return {data_, static_cast<std::size_t>(size_)}; }

 private:
  T* data_ = nullptr;
  int size_ = 0;
};

/// Borrowed elements that lie `stride` apart, such as one member's slice of an ensemble.
template <class T>
class Strided {
 public:
  using value_type = std::remove_const_t<T>;

  constexpr Strided() = default;
  TAUT_FN Strided(T* data, int size, std::ptrdiff_t stride = 1) : data_(data), stride_(stride), size_(size) {}

  TAUT_FN T& operator[](std::ptrdiff_t i) const { return data_[i * stride_]; }
  TAUT_FN int size() const { return size_; }

 private:
  T* data_ = nullptr;
  std::ptrdiff_t stride_ = 1;
  int size_ = 0;
};

}  // namespace taut
