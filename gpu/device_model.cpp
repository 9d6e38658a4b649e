#include <taut/gpu/device_model.hpp>

#include <cstring>
#include <vector>

namespace taut::detail {
namespace {

class DeviceMemory final : public Memory {
 public:
  explicit DeviceMemory(cudaStream_t stream) : stream_(stream) {}

  std::shared_ptr<void> allocate(std::size_t bytes) const override {
    const auto owner = std::make_shared<DeviceArray<std::byte>>(bytes, stream_);
    return {owner, owner->data()};
  }

  void copy_bytes(const void* from, void* to, std::size_t bytes) const override {
    cuda::copy(to, from, bytes, stream_, true);
  }

 private:
  cudaStream_t stream_;
};

// Not in stream order, since a table may be in use on any stream when its last copy goes.
void release_table_memory(void* memory) noexcept { cudaFree(memory); }

void* upload_table(const void* elements, std::size_t bytes) {
  void* memory = nullptr;
  cuda::check(cudaMalloc(&memory, bytes), "allocating a table");
  std::unique_ptr<void, decltype(&release_table_memory)> guard(memory, release_table_memory);
  cuda::copy(memory, elements, bytes, cudaStreamPerThread, true);
  return guard.release();
}

}  // namespace

std::shared_ptr<const Memory> device_memory(cudaStream_t stream) {
  return std::make_shared<DeviceMemory>(stream);
}

Uploading::Backend table_backend() {
  int device = 0;
  cuda::check(cudaGetDevice(&device), "choosing a GPU");
  return {device, upload_table, release_table_memory};
}

void check_owns_no_memory(const void* model, std::size_t bytes, void (*copy)(const void*, void*),
                          void (*destroy)(void*)) {
  struct alignas(64) Line {
    std::byte bytes[64];
  };
  std::vector<Line> first(bytes / sizeof(Line) + 1);
  std::vector<Line> second(first.size());
  copy(model, first.data());
  const std::unique_ptr<void, void (*)(void*)> first_copy(first.data(), destroy);
  copy(model, second.data());
  const std::unique_ptr<void, void (*)(void*)> second_copy(second.data(), destroy);
  if (std::memcmp(first.data(), second.data(), bytes) != 0) {
    throw InputError(
        "the model owns host memory, such as a std::vector, which the GPU cannot read; hold arrays as "
        "taut::Table");
  }
}

}  // namespace taut::detail
