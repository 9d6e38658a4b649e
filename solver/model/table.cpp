#include <taut/solver/model/table.hpp>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

namespace taut::detail {

struct TableBlock {
  std::vector<std::byte> elements;
  std::atomic<long> owners = 1;
  std::mutex uploading;
  std::map<int, std::shared_ptr<void>> on_devices;
};

namespace {
thread_local std::optional<Uploading::Backend> active_backend;
}  // namespace

TableBlock* make_table(const void* elements, std::size_t bytes) {
  auto block = std::make_unique<TableBlock>();
  const auto* first = static_cast<const std::byte*>(elements);
  block->elements.assign(first, first + bytes);
  return block.release();
}

const void* table_elements(const TableBlock* block) { return block->elements.data(); }

void share_table(TableBlock* block, const void*& device) {
  if (active_backend) {
    const std::scoped_lock lock(block->uploading);
    std::shared_ptr<void>& copy = block->on_devices[active_backend->device];
    if (!copy) {
      copy.reset(active_backend->upload(block->elements.data(), block->elements.size()),
                 active_backend->release);
    }
    device = copy.get();
  }
  ++block->owners;
}

void release_table(TableBlock* block) noexcept {
  if (--block->owners == 0) delete block;
}

Uploading::Uploading(const Backend& backend) { active_backend = backend; }
Uploading::~Uploading() { active_backend.reset(); }

}  // namespace taut::detail
