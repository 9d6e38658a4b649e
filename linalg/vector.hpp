// Vectors, owned and borrowed, on any space. Their operations are in vector_operations.hpp.
#pragma once

#include <taut/linalg/checks.hpp>
#include <taut/linalg/element.hpp>
#include <taut/linalg/host_space.hpp>

#include <cstddef>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <vector>

namespace taut {

/// Borrowed elements that live on a space, which also gives their number. T may be const.
template <class T, Space S = HostSpace>
class VectorView {
 public:
  using value_type = std::remove_const_t<T>;
  using space_type = S;

  VectorView(const S& space, T* data) : space_(space), data_(data) {
    detail::element_count(space.size(), 1, 1);
  }

  const S& space() const { return space_; }
  int size() const { return space_.size(); }
  T* data() const { return data_; }

 private:
  S space_;
  T* data_;
};

/// A vector that owns its elements. Copying it copies them, on its space.
template <class T, Space S = HostSpace>
class Vector {
 public:
  using value_type = T;
  using space_type = S;

  /// Zeros.
  explicit Vector(const S& space = S()) : space_(space), elements_(allocate(space)) {
    space_.for_each(pass::Fill<element::Portable<T>>{{}, element::portable(data())});
  }

  /// A copy of values in host memory.
  Vector(const S& space, std::span<const T> values) : space_(space), elements_(allocate(space)) {
    space_.from_host(values.data(), data(), detail::common_length("Vector", size(), values.size()));
  }
  explicit Vector(std::span<const T> values) : Vector(default_space(values.size()), values) {}
  Vector(std::initializer_list<T> values) : Vector(std::span(values.begin(), values.size())) {}

  const S& space() const { return space_; }
  int size() const { return space_.size(); }
  T* data() { return elements_.data(); }
  const T* data() const { return elements_.data(); }

  VectorView<T, S> view() { return {space_, data()}; }
  VectorView<const T, S> view() const { return {space_, data()}; }

 private:
  static ArrayOf<S, T> allocate(const S& space) {
    detail::element_count(space.size(), 1, 1);
    return space.template allocate<T>();
  }

  static S default_space(std::size_t size) {
    if constexpr (StaticSpace<S>) {
      return S();
    } else {
      return S(static_cast<int>(size));
    }
  }

  S space_;
  ArrayOf<S, T> elements_;
};

template <class V>
using ElementOf = typename std::remove_cvref_t<V>::value_type;

template <class V>
using SpaceOf = typename std::remove_cvref_t<V>::space_type;

/// A Vector or a VectorView.
template <class V>
concept AnyVector = Space<SpaceOf<V>> && requires(V& v) {
  { v.size() } -> std::same_as<int>;
  { v.data() } -> std::convertible_to<const ElementOf<V>*>;
};

template <class V>
concept WritableVector = AnyVector<V> && std::same_as<decltype(std::declval<V&>().data()), ElementOf<V>*>;

/// Spaces of one kind, whose sizes may differ.
template <class A, class B>
concept SameMemory = std::same_as<A, B> || (StaticSpace<A> && StaticSpace<B>);

/// A vector that can meet `Other` in one operation.
template <class V, class Other>
concept VectorLike =
    AnyVector<V> && std::same_as<ElementOf<V>, ElementOf<Other>> && SameMemory<SpaceOf<V>, SpaceOf<Other>>;

/// A view of `count` elements from `first` on, for spaces whose size is chosen at run time.
template <AnyVector X>
auto slice(X&& x, int first, int count) -> VectorView<std::remove_pointer_t<decltype(x.data())>, SpaceOf<X>> {
  if (first < 0 || count < 0 || count > x.size() - first) detail::refuse_range(first, count, x.size());
  return {x.space().resized(count), x.data() + first};
}

template <AnyVector X>
ElementOf<X> get(const X& x, int i) {
  detail::check_index("get", i, x.size());
  ElementOf<X> value{};
  x.space().to_host(x.data() + i, &value, 1);
  return value;
}

template <WritableVector X>
void set(X&& x, int i, ElementOf<X> value) {
  detail::check_index("set", i, x.size());
  x.space().from_host(&value, x.data() + i, 1);
}

template <WritableVector X>
void from_host(std::span<const ElementOf<X>> values, X&& x) {
  x.space().from_host(values.data(), x.data(), detail::common_length("from_host", x.size(), values.size()));
}

template <AnyVector X>
void to_host(const X& x, std::span<ElementOf<X>> values) {
  x.space().to_host(x.data(), values.data(), detail::common_length("to_host", x.size(), values.size()));
}

template <AnyVector X>
std::vector<ElementOf<X>> to_host(const X& x) {
  std::vector<ElementOf<X>> values(static_cast<std::size_t>(x.size()));
  to_host(x, values);
  return values;
}

}  // namespace taut
