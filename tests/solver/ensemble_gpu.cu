#include <solver/ensemble_suite.hpp>

using namespace ensembles;

namespace {

template <class T>
std::vector<T> fetched(const T* device, std::size_t count, cudaStream_t stream = cudaStreamPerThread) {
  std::vector<T> host(count);
  taut::cuda::copy(host.data(), device, count * sizeof(T), stream, true);
  return host;
}

template <class T>
taut::DeviceArray<T> placed(const std::vector<T>& host) {
  taut::DeviceArray<T> device(host.size());
  taut::cuda::copy(device.data(), host.data(), host.size() * sizeof(T), cudaStreamPerThread, true);
  return device;
}

__global__ void users_kernel(double* results) {
  double y[] = {1, 0, 0};
  double p[] = {0.04, 1e4};
  const taut::Report report = taut::advance_in_thread(Robertson{}, taut::bdf, y, {p, 2},
                                                      {0, threadIdx.x == 0 ? 40.0 : 0.4}, 1e-6, 1e-10);
  results[threadIdx.x] = taut::ok(report.status) ? y[0] : -1;
}

}  // namespace

TEST_CASE("one bad member harms no other") { one_bad_member(taut::gpu); }

TEST_CASE("members that run to their end uninterrupted keep every limit") { uninterrupted(taut::gpu); }

TEST_CASE("a member may have a hundred parameters, and change them") { many_parameters(taut::gpu); }

TEST_CASE("progress can cancel between chunks") { cancelled_early(taut::gpu, 600'001); }

TEST_CASE("a thread solves each small member, in double and in float") {
  robertson<double>(taut::bdf, taut::gpu, 77);
  robertson<double>(taut::radau5, taut::gpu, 77);
  robertson<float>(taut::AutomaticMethod{}, taut::gpu, 77);
}

// One array that is indexed at run time would move a whole integrator to the stack.
TEST_CASE("the integrator of a few equations stays in registers") {
  const auto stack_in_use = [](auto method) {
    const auto kernel = taut::detail::kernel_for<double, decltype(method)>(Robertson{}, method);
    cudaFuncAttributes attributes{};
    REQUIRE(cudaFuncGetAttributes(&attributes, kernel.entry) == cudaSuccess);
    return static_cast<int>(attributes.localSizeBytes) - static_cast<int>(kernel.idle_stack_bytes);
  };
  CHECK(stack_in_use(taut::bdf) < 500);
  CHECK(stack_in_use(taut::radau5) < 500);
  CHECK(stack_in_use(taut::rodas5p) < 500);
}

TEST_CASE("a thread solves a member that outgrows its registers") { trains(taut::gpu, 999); }

TEST_CASE("many members go through in chunks") {
  robertson<double>(taut::AutomaticMethod{}, taut::gpu, 300'001);
}

TEST_CASE("a member may have its own model, interval, saved times, doses and events") {
  own_everything(Three{}, taut::gpu);
  own_everything(Any{24}, taut::gpu);
  own_everything(Any{42}, taut::gpu);
}

TEST_CASE("a warp or a block solves each medium member") {
  dense_members(20, taut::bdf, taut::gpu, 5);
  dense_members(128, taut::bdf, taut::gpu, 3);
  dense_members(20, taut::rodas5p, taut::gpu, 5);
}

TEST_CASE("large members still work") {
  dense_members(20, taut::bdf, taut::gpu, 5000);
  dense_members(200, taut::bdf, taut::gpu, 3);
  own_everything(Any{600}, taut::gpu);
}

TEST_CASE("a kernel of the user's own can call the integrator") {
  taut::DeviceArray<double> results(2);
  users_kernel<<<1, 2, 0, cudaStreamPerThread>>>(results.data());
  const auto y = fetched(results.data(), 2);
  CHECK(y[0] == near(0.7158270687194050));
  CHECK(y[1] == near(0.9851721138609899));
}

TEST_CASE("a prepared ensemble advances the caller's arrays in place, on the caller's stream") {
  constexpr int count = 70;
  constexpr int pitch = 128;
  std::vector<double> start(3 * pitch, -7.0);
  for (int m = 0; m < count; ++m) {
    for (int i = 0; i < 3; ++i) start[i * pitch + m] = i == 0 ? 1 : 0;
  }
  std::vector<char> flags(count);
  flags[3] = 1;
  auto y = placed(start);
  const auto skip = placed(flags);
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  {
    auto cells = taut::prepare(taut::Problem(Robertson{}, {1, 0, 0}, {0, 1}, {0.04, 1e4}), {}, count,
                               taut::gpu.on(stream));
    // A capture fails on any wait, and shows any allocation as a node of its own.
    cudaGraph_t graph = nullptr;
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    cells.advance({.count = count, .y = {y.data(), 1, pitch}}, {0, 1});
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    std::size_t nodes = 0;
    REQUIRE(cudaGraphGetNodes(graph, nullptr, &nodes) == cudaSuccess);
    CHECK(nodes == 1);
    REQUIRE(cudaGraphDestroy(graph) == cudaSuccess);

    for (int leg = 0; leg < 40; ++leg)
      cells.advance({.count = count, .y = {y.data(), 1, pitch}, .skip = skip.data()}, {1.0 * leg, leg + 1.0});
    const auto end = fetched(y.data(), start.size(), stream);
    const auto reports = fetched(cells.reports(), count, stream);
    CHECK(end[count - 1] == near(0.7158270687194050));
    CHECK(end[pitch] == near(9.185534764557764e-06));
    CHECK(end[3] == 1);
    CHECK(end[count] == -7);
    CHECK(reports[3].status == taut::Status::skipped);
    CHECK(reports[0].steps == 1);
    CHECK(ways::refuses([&] { cells.advance({.count = count + 1}, {0, 1}); }, "prepare more"));
  }
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}
