// Runs a model once on the host, with checked indices, to catch the mistakes that would corrupt a solve.
#pragma once

#include <taut/solver/model/evaluate.hpp>
#include <taut/solver/run/job.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace taut::detail {

[[noreturn]] void refuse_index(const char* array, long long index, int size);
[[noreturn]] void refuse_unassigned(int index);

struct IndexFault {
  const char* array = nullptr;
  long long index = 0;
  int size = 0;
  double stand_in = 0;
};

/// A view that notes the first index out of range. It cannot throw, since a model's members are device code
/// too.
template <class T>
struct Checked {
  using value_type = double;
  T* elements;
  int count;
  const char* name;
  IndexFault* fault;

  TAUT_FN T& operator[](std::ptrdiff_t i) const {
    if (i >= 0 && i < count) return elements[i];
    if (fault->array == nullptr) *fault = {name, i, count};
    return fault->stand_in;
  }
  TAUT_FN int size() const { return count; }
  TAUT_FN T* data() const { return elements; }
  TAUT_FN T* begin() const { return elements; }
  TAUT_FN T* end() const { return elements + count; }
};

/// Checks the `count` results of a member at the start. Of many rows, it checks a sample.
template <class Member, class M>
void try_member(const M& model, const Start& start, int count) {
  // A NaN with a payload of its own, which arithmetic hands on.
  constexpr std::uint64_t unassigned = 0x7ff8'0000'7a07'7a07;
  IndexFault fault;
  std::vector<double> out;
  if constexpr (member::Generic<M, Member>) {
    using Input = Checked<const double>;
    const Input y{start.y0.data(), static_cast<int>(start.y0.size()), "y", &fault};
    const member::Arguments<double, Input, Input> given{
        start.t0, y, {start.p.data(), static_cast<int>(start.p.size()), "p", &fault}, y};
    if constexpr (member::ByRows<M, Member>) {
      for (int i = 0; i < count; i += count / 1024 + 1) Member::row(model, i, given);
      if (count > 0) Member::row(model, count - 1, given);
    } else {
      out.assign(static_cast<std::size_t>(count) + static_cast<std::size_t>(scratch_of(model)),
                 std::bit_cast<double>(unassigned));
      const Checked<double> result{out.data(), count, "the result", &fault};
      member::call_with<Member>(model, given, result,
                                Checked<double>{out.data() + count, scratch_of(model), "scratch", &fault});
      out.resize(static_cast<std::size_t>(count));
    }
  }
  if (fault.array != nullptr) refuse_index(fault.array, fault.index, fault.size);
  for (std::size_t i = 0; i < out.size(); ++i) {
    if ((std::bit_cast<std::uint64_t>(out[i]) << 1U) == (unassigned << 1U))
      refuse_unassigned(static_cast<int>(i));
  }
}

template <class M>
void try_model(const M& model, const Start& start) {
  // `initial` may be what makes y0 fit to be read, and a model may index a table by it.
  if constexpr (!member::Has<M, member::Initial>) {
    try_member<MainMember<M>>(model, start, size_of(model));
    if constexpr (HasMass<M>) try_member<member::Mass>(model, start, size_of(model));
    if constexpr (member::Has<M, member::Event>) try_member<member::Event>(model, start, events_of(model));
    if constexpr (member::Has<M, member::Output>) try_member<member::Output>(model, start, outputs_of(model));
  }
}

/// Whether M(t) v differs among times spread unevenly over the interval.
template <class M>
bool mass_varies(const M& model, const Start& start) {
  const auto n = static_cast<std::size_t>(size_of(model));
  std::vector<double> v(start.y0.size());
  for (std::size_t i = 0; i < v.size(); ++i) v[i] = 1 + 1 / (1.7 + static_cast<double>(i));
  std::vector<double> first;
  std::vector<double> product(n + static_cast<std::size_t>(scratch_of(model)));
  for (const double part :
       {0.0, 1.0, 1e-6, 0.0031, 0.071, 0.19, 0.283, 0.41, 0.523, 0.61, 0.739, 0.83, 0.947}) {
    const member::Sample<double> given{part == 1 ? start.t1 : start.t0 + part * (start.t1 - start.t0),
                                       {v.data(), static_cast<int>(v.size())},
                                       {start.p.data(), static_cast<int>(start.p.size())}};
    member::call<member::Mass>(model, given, product.data(), size_of(model));
    if (first.empty()) first = product;
    if (!std::equal(first.begin(), first.begin() + size_of(model), product.begin())) return true;
  }
  return false;
}

}  // namespace taut::detail
