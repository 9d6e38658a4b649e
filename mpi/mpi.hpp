// taut over MPI. Link taut::mpi.
#pragma once

#include <taut/mpi/ensemble.hpp>
#include <taut/mpi/solve.hpp>
#include <taut/taut.hpp>
