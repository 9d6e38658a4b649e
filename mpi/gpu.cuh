// Distributed solves with each rank's vectors on a GPU. Few programs need them, so the integrators and the
// Newton ladder are compiled with the file that uses them, and not into the library.
#pragma once

#include <taut/gpu/solve.cuh>
#include <taut/mpi/engine.hpp>
#include <taut/mpi/ladder.hpp>
#include <taut/mpi/mpi.hpp>

namespace taut {

// The library has those for the host.
extern template std::unique_ptr<detail::Engine> detail::make_erased_engine(
    const mpi::HostSlices&, Job&&, const double*, std::unique_ptr<AnyEquations<mpi::HostSlices>>,
    std::unique_ptr<ErasedNewton<mpi::HostSlices>>);
extern template std::unique_ptr<ErasedNewton<mpi::HostSlices>> newton::make_ladder(
    const mpi::HostSlices&, std::unique_ptr<ModelPasses<mpi::HostSlices>>, const NewtonSetup&);

}  // namespace taut

namespace taut::mpi {

template <>
struct Placement<Gpu> {
  Gpu device;
  CudaSpace space(int size) const { return CudaSpace(size, detail::stream_of(device)); }
  std::shared_ptr<const detail::Memory> memory() const {
    return detail::device_memory(detail::stream_of(device));
  }
  template <class M>
  static M placed(const M& model) {
    static_assert(member::ByRows<M, MainMember<M>>,
                  "`rhs` would run in a single GPU thread: write `TAUT_FN auto row(int i, auto t, auto y, "
                  "auto p) const`");
    detail::require_device_code<M>();
    return to_device(model);
  }
};

/// Deals the GPUs of each machine out to its ranks in turn, as each one's current device.
inline void use_own_gpu(MPI_Comm comm) {
  Team team(comm);
  team.run([&] {
    const int place = seat_on_machine(team).place;
    int count = 0;
    cuda::check(cudaGetDeviceCount(&count), "counting the GPUs");
    cuda::check(cudaSetDevice(place % count), "choosing a GPU");
  });
}

}  // namespace taut::mpi
