// Takes a model to the GPU.
#pragma once

#include <taut/gpu/runtime.hpp>
#include <taut/solver/device.hpp>
#include <taut/solver/model/table.hpp>
#include <taut/solver/run/job.hpp>

#include <cstddef>
#include <memory>
#include <new>
#include <type_traits>

namespace taut {
namespace detail {

inline cudaStream_t stream_of(Gpu device) { return device.has_stream ? device.stream : cudaStreamPerThread; }

std::shared_ptr<const Memory> device_memory(cudaStream_t stream);
Uploading::Backend table_backend();

/// Throws unless two copies of an object have the same bytes. Those of a model that owns host memory differ.
void check_owns_no_memory(const void* model, std::size_t bytes, void (*copy)(const void*, void*),
                          void (*destroy)(void*));

template <class M>
M with_tables_uploaded(const M& model) {
  const Uploading uploading(table_backend());
  return model;
}

}  // namespace detail

/// A copy of `model` whose tables are on the current GPU as well, to pass to a kernel of your own. The tables
/// stay there until their last copy is gone.
template <class M>
M to_device(const M& model) {
  if constexpr (!std::is_trivially_copyable_v<M>) {
    detail::check_owns_no_memory(
        &model, sizeof(M), [](const void* from, void* to) { new (to) M(*static_cast<const M*>(from)); },
        [](void* copy) { static_cast<M*>(copy)->~M(); });
  }
  return detail::with_tables_uploaded(model);
}

}  // namespace taut
