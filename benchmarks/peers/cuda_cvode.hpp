// CVODE on CUDA vectors, with its fused kernels. Set-up and transfers are part of each call.
#pragma once

#include <peers/sundials.hpp>

namespace peers {

/// Whether SUNDIALS was built with CUDA. Without it, the functions below are not defined.
inline constexpr bool has_cuda = PEERS_HAVE_CUDA;

/// Krylov iteration with exact products.
Trajectory cuda_grid(const taut::problems::Brusselator2d& model, const Task& task, const Setup& setup);

/// All members as one block-diagonal system, under batched sparse QR. Its arguments and result are those of
/// `ensemble_on_all_cores`.
template <class M>
Trajectory cuda_ensemble(const M& model, const Task& task, std::size_t members);

}  // namespace peers
