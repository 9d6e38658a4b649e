#pragma once

#include <peers/sundials.hpp>

#include <mpi.h>

namespace peers {

/// The Brusselator by CVODE's parallel vector and a Krylov method. `task.y0` holds this rank's lines of the
/// square, one at least, and so does the result's one row. It has no row after a failure.
Trajectory parallel_grid(MPI_Comm comm, int points, const Task& task, const Setup& setup);

}  // namespace peers
