// Batches of 10,000 small factorizations beside the cuBLAS and cuSOLVER calls that do the same.
#include <taut/gpu/cuda_space.cuh>
#include <taut/gpu/dense/libraries.hpp>
#include <taut/linalg/dense/lu.hpp>
#include <taut/linalg/dense/qr.hpp>
#include <taut/linalg/dense/svd.hpp>

#include <algorithm>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

namespace {

using namespace taut;
using namespace taut::dense::library;
using dense::choose;

constexpr int count = 10'000;

template <class T>
using DeviceMatrix = Matrix<T, CudaSpace>;

template <class T>
DeviceMatrix<T> random_batch(int n) {
  Matrix<T> a({n, n, count});
  std::mt19937 random(n);
  std::uniform_real_distribution<element::Real<T>> draw(-1, 1);
  std::generate_n(reinterpret_cast<element::Real<T>*>(a.data()),
                  a.shape().elements() * (element::is_complex<T> ? 2 : 1), [&] { return draw(random); });
  return from_host(a, CudaSpace());
}

/// The median time, on the device's clock, to factor `a` in `place`. Copying it there is not counted.
template <class T, class Factor>
double microseconds(const DeviceMatrix<T>& a, T* place, Factor factor) {
  constexpr float enough_ms = 100;
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  taut::cuda::check(cudaEventCreate(&start), "timing");
  taut::cuda::check(cudaEventCreate(&stop), "timing");
  std::vector<float> times;
  while (times.size() < 3 || (times.size() < 21 && std::reduce(times.begin() + 1, times.end()) < enough_ms)) {
    taut::cuda::copy(place, a.data(), a.shape().elements() * sizeof(T), cudaStreamPerThread, false);
    taut::cuda::check(cudaEventRecord(start, cudaStreamPerThread), "timing");
    factor();
    taut::cuda::check(cudaEventRecord(stop, cudaStreamPerThread), "timing");
    taut::cuda::check(cudaEventSynchronize(stop), "timing");
    taut::cuda::check(cudaEventElapsedTime(&times.emplace_back(), start, stop), "timing");
  }
  taut::cuda::check(cudaEventDestroy(start), "timing");
  taut::cuda::check(cudaEventDestroy(stop), "timing");
  std::ranges::sort(times);
  return 1e3 * times[times.size() / 2];
}

template <class Factors, class T>
double time_taut(const DeviceMatrix<T>& a) {
  Factors factors(a.shape());
  return microseconds(a, factors.data(), [&] { factors.factor(factors.data()); });
}

/// The library calls, each with all that it needs made beforehand.
template <class T>
class Peers {
 public:
  explicit Peers(const DeviceMatrix<T>& a) : a_(a), n_(a.rows()), place_(a), u_(a), v_(a) {}

  double getrf() {
    auto matrices = addresses(place_.data(), n_ * n_);
    DeviceArray<int> pivots(n_ * count);
    return time([&, handle = blas(cudaStreamPerThread)] {
      return Routines<T>::getrf_batched(handle, n_, matrices.data(), n_, pivots.data(), info_.data(), count);
    });
  }

  double geqrf() {
    auto matrices = addresses(place_.data(), n_ * n_);
    auto taus = addresses(u_.data(), n_);
    int info = 0;
    return time([&, handle = blas(cudaStreamPerThread)] {
      return Routines<T>::geqrf_batched(handle, n_, n_, matrices.data(), n_, taus.data(), &info, count);
    });
  }

  double gesvdj() {
    const auto call = [&, handle = solver(cudaStreamPerThread)](auto routine, auto... last) {
      return routine(handle, CUSOLVER_EIG_MODE_VECTOR, n_, n_, native(place_.data()), n_, s_.data(),
                     native(u_.data()), n_, native(v_.data()), n_, last..., jacobi_settings(), count);
    };
    int size = 0;
    check(call(choose<T>(cusolverDnSgesvdjBatched_bufferSize, cusolverDnDgesvdjBatched_bufferSize,
                         cusolverDnCgesvdjBatched_bufferSize, cusolverDnZgesvdjBatched_bufferSize),
               &size),
          "gesvdj");
    DeviceArray<Native<T>> work(size);
    return time([&] {
      return call(choose<T>(cusolverDnSgesvdjBatched, cusolverDnDgesvdjBatched, cusolverDnCgesvdjBatched,
                            cusolverDnZgesvdjBatched),
                  work.data(), size, info_.data());
    });
  }

  /// This one is approximate: it works on A^H A.
  double gesvda() {
    const auto call = [&, handle = solver(cudaStreamPerThread)](auto routine, auto... last) {
      return routine(handle, CUSOLVER_EIG_MODE_VECTOR, n_, n_, n_, native(place_.data()), n_, n_ * n_,
                     s_.data(), n_, native(u_.data()), n_, n_ * n_, native(v_.data()), n_, n_ * n_, last...,
                     count);
    };
    int size = 0;
    check(call(choose<T>(
                   cusolverDnSgesvdaStridedBatched_bufferSize, cusolverDnDgesvdaStridedBatched_bufferSize,
                   cusolverDnCgesvdaStridedBatched_bufferSize, cusolverDnZgesvdaStridedBatched_bufferSize),
               &size),
          "gesvda");
    DeviceArray<Native<T>> work(size);
    return time([&] {
      return call(choose<T>(cusolverDnSgesvdaStridedBatched, cusolverDnDgesvdaStridedBatched,
                            cusolverDnCgesvdaStridedBatched, cusolverDnZgesvdaStridedBatched),
                  work.data(), size, info_.data(), nullptr);
    });
  }

 private:
  static Vector<Native<T>*, CudaSpace> addresses(T* first, int stride) {
    std::vector<Native<T>*> list(count);
    for (int k = 0; k < count; ++k) list[k] = native(first) + k * stride;
    return {CudaSpace(count), list};
  }

  template <class Call>
  double time(Call call) {
    return microseconds(a_, place_.data(), [&] { check(call(), "a benchmark"); });
  }

  const DeviceMatrix<T>& a_;
  int n_;
  DeviceMatrix<T> place_;
  DeviceMatrix<T> u_;
  DeviceMatrix<T> v_;
  DeviceArray<element::Real<T>> s_{static_cast<std::size_t>(n_) * count};
  DeviceArray<int> info_{count};
};

template <class T>
void compare(const char* type) {
  for (const int n : {4, 8, 16, 32}) {
    const auto report = [&](const char* name, double ours, const char* peer, double theirs) {
      std::printf("%-15s %2d  %-3s %9.1f   %-20s %10.1f %7.2f\n", type, n, name, ours, peer, theirs,
                  theirs / ours);
      std::fflush(stdout);
    };
    const DeviceMatrix<T> a = random_batch<T>(n);
    Peers<T> peers(a);
    report("LU", time_taut<Lu<T, CudaSpace>>(a), "getrfBatched", peers.getrf());
    report("QR", time_taut<Qr<T, CudaSpace>>(a), "geqrfBatched", peers.geqrf());
    const double svd = time_taut<Svd<T, CudaSpace>>(a);
    report("SVD", svd, "gesvdjBatched", peers.gesvdj());
    report("SVD", svd, "gesvdaStridedBatched", peers.gesvda());
  }
}

}  // namespace

int main() {
  if (!gpu_available()) {
    std::puts("skipped: no GPU");
    return 0;
  }
  std::printf("%-15s %2s  %-3s %9s   %-20s %10s %7s\n", "element", "n", "", "taut, us", "library call", "us",
              "ratio");
  compare<double>("double");
  compare<float>("float");
  compare<std::complex<double>>("complex double");
  compare<std::complex<float>>("complex float");
}
