#pragma once

#include <memory>
#include <utility>

namespace taut::detail {

/// Owns an object through its base class, and copies it with `clone`.
template <class T>
class Cloned : public std::unique_ptr<T> {
 public:
  Cloned() = default;
  template <class U>
  Cloned(std::unique_ptr<U> object) : std::unique_ptr<T>(std::move(object)) {}
  Cloned(const Cloned& other) : std::unique_ptr<T>(other ? other->clone() : nullptr) {}
  Cloned(Cloned&&) noexcept = default;
  Cloned& operator=(Cloned other) noexcept {
    this->swap(other);
    return *this;
  }
  ~Cloned() = default;
};

}  // namespace taut::detail
