// Streams an ensemble through the GPU. While one chunk is solved, the next is packed and the last unpacked.
#include <taut/gpu/ensemble/launcher.hpp>
#include <taut/linalg/host_space.hpp>

#include <algorithm>
#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <vector>

namespace taut::detail {
namespace {

constexpr std::size_t mebibyte = 1U << 20U;

/// The threads share out the page faults of fresh memory as well as the bytes.
void copy_on_all_cores(void* to, const void* from, std::size_t bytes) {
  constexpr std::size_t piece = mebibyte / 8;
  run_tasks(static_cast<int>((bytes + piece - 1) / piece), [&](int k) {
    const std::size_t first = static_cast<std::size_t>(k) * piece;
    std::memcpy(static_cast<std::byte*>(to) + first, static_cast<const std::byte*>(from) + first,
                std::min(piece, bytes - first));
  });
}

template <auto destroy>
struct Destroy {
  void operator()(auto* handle) const { destroy(handle); }
};

using EventHandle = std::unique_ptr<CUevent_st, Destroy<cudaEventDestroy>>;

EventHandle make_event() {
  cudaEvent_t event = nullptr;
  cuda::check(cudaEventCreate(&event), "creating an event");
  return EventHandle(event);
}

/// A stream and its pinned memory. Making them takes longer than a small ensemble, so a thread keeps its own.
struct Lane {
  std::unique_ptr<CUstream_st, Destroy<cudaStreamDestroy>> stream;
  EventHandle origin = make_event();
  EventHandle solved = make_event();
  std::unique_ptr<std::byte, Destroy<cudaFreeHost>> pinned;
  std::size_t capacity = 0;

  Lane() {
    cudaStream_t made = nullptr;
    cuda::check(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking), "creating a stream");
    stream.reset(made);
  }

  void reserve(std::size_t bytes) {
    if (bytes <= capacity) return;
    shed();
    void* memory = nullptr;
    cuda::check(cudaMallocHost(&memory, bytes), "allocating pinned memory");
    pinned.reset(static_cast<std::byte*>(memory));
    capacity = bytes;
  }

  void shed() {
    pinned.reset();
    capacity = 0;
  }
};

constexpr std::size_t lane_count = 3;

std::array<Lane, lane_count>& lanes() {
  thread_local std::map<int, std::array<Lane, lane_count>> of_device;
  int device = 0;
  cuda::check(cudaGetDevice(&device), "choosing a GPU");
  return of_device[device];
}

/// A chunk's arrays, at the same offsets in pinned and in device memory: inputs, results, then ends.
template <class Real>
class Chunk {
 public:
  Chunk(const Kernel& kernel, const Batch<Real>& host, ModelBytes models, Shape shape, std::ptrdiff_t first,
        int count, Lane& lane)
      : lane_(lane), shape_(shape), batch_(host), launcher_(kernel, count, lane.stream.get()) {
    batch_.count = count;
    const auto members = static_cast<std::size_t>(count);
    const auto n = static_cast<std::size_t>(shape.components);
    const auto np = static_cast<std::size_t>(host.parameters);
    if (kernel.changes_parameters && host.p.member_stride == 0) {
      for (int m = 0; m < count; ++m)
        own_parameters_.insert(own_parameters_.end(), host.p.data, host.p.data + np);
      batch_.p = {own_parameters_.data(), host.parameters};
      add(batch_.p.data, 0, members * np);
    } else {
      add(batch_.p.data, first * host.p.member_stride, host.p.member_stride == 0 ? np : members * np);
    }
    add(batch_.y0.data, first * host.y0.member_stride, host.y0.member_stride == 0 ? n : members * n);
    models_ = static_cast<const std::byte*>(models.first);
    add(models_, host.own_models ? first * static_cast<std::ptrdiff_t>(models.size) : 0,
        (host.own_models ? members : 1) * models.size);
    add(batch_.intervals, first, members);
    add_lists(batch_.save_at, first, members);
    add_lists(batch_.jumps, first, members);
    knots_ = host.schedule.knots.data();
    add(knots_, 0, static_cast<std::size_t>(host.schedule.knots.size()));
    add(batch_.tolerances.atol_each, 0, n);
    add(batch_.schedule.nonnegative, 0, n);
    results_ = bytes_;
    const std::ptrdiff_t row_values = std::ptrdiff_t{host.max_rows} * (shape.components + shape.outputs);
    add(batch_.reports, first, members);
    add(batch_.rows, first * row_values, members * static_cast<std::size_t>(row_values));
    ends_ = bytes_;
    add(batch_.last_t, first, members);
    add(batch_.last_y.data, first * shape.components, members * n);
  }

  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  // After a failure, copies may still be writing to the lane's memory, which the next solve will use.
  ~Chunk() { cudaStreamSynchronize(lane_.stream.get()); }

  /// Records `origin`, if given, just before the kernel.
  void start(cudaEvent_t origin) {
    cudaStream_t stream = lane_.stream.get();
    lane_.reserve(bytes_);
    device_ = DeviceArray<std::byte>(bytes_, stream);
    for (const Part& part : parts_) {
      if (part.offset < results_) copy_on_all_cores(lane_.pinned.get() + part.offset, part.host, part.bytes);
      std::byte* place = device_.data() + part.offset;
      std::memcpy(part.pointer, static_cast<const void*>(&place), sizeof place);
    }
    batch_.models = models_;
    batch_.schedule.knots = {knots_, batch_.schedule.knots.size()};
    cuda::copy(device_.data(), lane_.pinned.get(), results_, stream, false);
    if (origin != nullptr) cuda::check(cudaEventRecord(origin, stream), "timing a kernel");
    launcher_.launch(batch_);
    cuda::check(cudaEventRecord(lane_.solved.get(), stream), "timing a kernel");
    fetch(results_, ends_);
  }

  void finish() {
    unpack(results_, ends_);
    const auto* reports = reinterpret_cast<const Report*>(lane_.pinned.get() + results_);
    const auto finished = [](const Report& report) { return report.status == Status::finished; };
    if (shape_.last_row_is_t1 && std::all_of(reports, reports + batch_.count, finished)) return;
    fetch(ends_, bytes_);
    unpack(ends_, bytes_);
  }

  int count() const { return batch_.count; }

  /// From `origin` to the end of the kernel, once finished.
  double seconds_since(cudaEvent_t origin) const {
    float milliseconds = 0;
    cuda::check(cudaEventElapsedTime(&milliseconds, origin, lane_.solved.get()), "timing a kernel");
    return 1e-3 * milliseconds;
  }

 private:
  struct Part {
    void* pointer;  ///< the member of the batch that is to point at it
    void* host;
    std::size_t offset;
    std::size_t bytes;
  };

  template <class T>
  void add(T*& pointer, std::ptrdiff_t first, std::size_t count) {
    if (pointer == nullptr || count == 0) return;
    parts_.push_back({static_cast<void*>(&pointer), const_cast<std::remove_const_t<T>*>(pointer + first),
                      bytes_, count * sizeof(T)});
    bytes_ += (count * sizeof(T) + 255) / 256 * 256;
  }

  template <class T>
  void add_lists(Lists<T>& lists, std::ptrdiff_t first, std::size_t members) {
    if (lists.starts == nullptr) return add(lists.items, 0, static_cast<std::size_t>(lists.shared_size));
    const long long* starts = lists.starts + first;
    add(lists.items, starts[0], static_cast<std::size_t>(starts[members] - starts[0]));
    add(lists.starts, first, members + 1);
  }

  void fetch(std::size_t begin, std::size_t end) {
    cuda::copy(lane_.pinned.get() + begin, device_.data() + begin, end - begin, lane_.stream.get(), false);
  }

  void unpack(std::size_t begin, std::size_t end) {
    cuda::check(cudaStreamSynchronize(lane_.stream.get()), "solving an ensemble");
    for (const Part& part : parts_) {
      if (begin <= part.offset && part.offset < end)
        copy_on_all_cores(part.host, lane_.pinned.get() + part.offset, part.bytes);
    }
  }

  Lane& lane_;
  Shape shape_;
  Batch<Real> batch_;
  Launcher launcher_;
  const std::byte* models_ = nullptr;
  const double* knots_ = nullptr;
  std::vector<Real> own_parameters_;
  std::vector<Part> parts_;
  std::size_t bytes_ = 0;
  std::size_t results_ = 0;
  std::size_t ends_ = 0;
  DeviceArray<std::byte> device_;
};

template <class Real>
int chunk_size(const Batch<Real>& host, Shape shape) {
  const std::size_t each =
      sizeof(Real) *
      (static_cast<std::size_t>(host.max_rows) * static_cast<std::size_t>(shape.components + shape.outputs) +
       2 * static_cast<std::size_t>(shape.components) + static_cast<std::size_t>(host.parameters));
  const auto fitting = static_cast<int>(std::clamp<std::size_t>(256 * mebibyte / each, 1, 1U << 17U));
  return std::min(fitting, std::max(1 << 16, host.count / 8));
}

}  // namespace

template <class Real>
double solve_in_chunks(const Kernel& kernel, Gatherer<Real>& gathered, ModelBytes models, Shape shape) {
  const Batch<Real>& host = gathered.batch;
  std::array<Lane, lane_count>& lane = lanes();
  cudaEvent_t origin = lane[0].origin.get();
  const std::ptrdiff_t size = chunk_size(host, shape);
  const auto chunks = static_cast<std::size_t>((host.count + size - 1) / size);
  std::array<std::optional<Chunk<Real>>, lane_count> running;
  double seconds = 0;
  for (std::size_t k = 0; k < chunks + lane_count; ++k) {
    std::optional<Chunk<Real>>& chunk = running[k % lane_count];
    if (chunk) {
      chunk->finish();
      seconds = std::max(seconds, chunk->seconds_since(origin));
      gathered.done(chunk->count());
      chunk.reset();
    }
    if (k >= chunks) continue;
    const std::ptrdiff_t first = static_cast<std::ptrdiff_t>(k) * size;
    const auto count = static_cast<int>(std::min(size, host.count - first));
    if (!gathered.wanted(static_cast<int>(first), count)) continue;
    chunk.emplace(kernel, host, models, shape, first, count, lane[k % lane_count]);
    chunk->start(k == 0 ? origin : nullptr);
  }
  for (Lane& each : lane) {
    if (each.capacity > 128 * mebibyte) each.shed();
  }
  return seconds;
}

template double solve_in_chunks(const Kernel&, Gatherer<float>&, ModelBytes, Shape);
template double solve_in_chunks(const Kernel&, Gatherer<double>&, ModelBytes, Shape);

}  // namespace taut::detail
