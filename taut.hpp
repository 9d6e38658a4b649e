// taut: stiff ODEs and DAEs on the CPU and the GPU.
#pragma once

#include <taut/solver/adjoint/gradient.hpp>
#include <taut/solver/ensemble/solve.hpp>
#include <taut/solver/integrator.hpp>
#include <taut/solver/model/curve.hpp>
#include <taut/solver/model/table.hpp>
#include <taut/solver/solve.hpp>
#include <taut/solver/tangent/solve.hpp>

#ifdef __CUDACC__
#include <taut/gpu/ensemble/prepare.cuh>
#include <taut/gpu/ensemble/tangents.cuh>
#include <taut/gpu/solve.cuh>
#endif
