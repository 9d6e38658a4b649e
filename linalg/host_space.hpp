#pragma once

#include <taut/linalg/host_array.hpp>
#include <taut/linalg/host_loops.hpp>

#include <algorithm>
#include <cstddef>

namespace taut {

namespace detail {

/// Runs task(context, k) for k = 0 .. count - 1 on all cores, and rethrows the first task's exception.
/// It lives in the library so that users' files need no OpenMP.
void run_tasks(int count, void (*task)(const void*, int), const void* context, bool uneven);

template <class F>
void run_tasks(int count, const F& task, bool uneven = false) {
  run_tasks(count, [](const void* context, int k) { (*static_cast<const F*>(context))(k); }, &task, uneven);
}

}  // namespace detail

/// Vectors on the heap. Long passes are cut into chunks that do not depend on the number of threads, so
/// neither does the result of a reduction.
class HostSpace {
 public:
  template <class T>
  using Array = HostArray<T>;

  static constexpr int alignment = 8;

  explicit HostSpace(int size = 0) : size_(size) {}

  int size() const { return size_; }
  long long global_size() const { return size_; }
  static long long offset() { return 0; }
  static HostSpace resized(int size) { return HostSpace(size); }

  template <class T>
  Array<T> allocate() const {
    return Array<T>(static_cast<std::size_t>(size_));
  }

  /// Calls f(begin, end) for ranges that cover the components, and begin at multiples of `alignment`.
  // `this` is captured by name, or nvcc and g++ lay the closure out differently under one symbol.
  template <class F>
  void for_chunks(const F& f) const {
    const int count = chunks();
    if (count <= 1) return f(0, size_);
    detail::run_tasks(count, [&, this](int k) { f(edge(k, count), edge(k + 1, count)); });
  }

  template <class F>
  void for_each(const F& f) const {
    for_chunks([&](int begin, int end) { detail::visit(begin, end, f); });
  }

  template <class T, class Combine, class F>
  T reduce(T identity, Combine combine, const F& f) const {
    const int count = chunks();
    if (count <= 1) return detail::fold(0, size_, identity, combine, f);
    T partial[max_chunks];
    detail::run_tasks(count, [&, this](int k) {
      partial[k] = detail::fold(edge(k, count), edge(k + 1, count), identity, combine, f);
    });
    for (int k = 0; k < count; ++k) identity = combine(identity, partial[k]);
    return identity;
  }

  template <class F>
  static void once(const F& f) {
    f();
  }

  template <class T>
  static void from_host(const T* host, T* here, std::size_t count) {
    std::copy_n(host, count, here);
  }

  template <class T>
  static void to_host(const T* here, T* host, std::size_t count) {
    std::copy_n(here, count, host);
  }

 private:
  static constexpr int min_chunk = 16384;  // below this, waking the threads costs more than they save
  static constexpr int max_chunks = 128;

  int chunks() const { return std::min(size_ / min_chunk, max_chunks); }
  int edge(int k, int count) const {
    return k == count ? size_
                      : static_cast<int>(static_cast<long long>(size_) * k / count) / alignment * alignment;
  }

  int size_;
};

/// A space whose passes run on this process's cores: HostSpace, or a slice of it on each process.
template <class S>
concept OnHost = std::same_as<S, HostSpace> || requires(const S& space) {
  { space.local() } -> std::same_as<const HostSpace&>;
};

}  // namespace taut
