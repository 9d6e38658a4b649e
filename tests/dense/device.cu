#include <taut/gpu/cuda_space.cuh>

using TestSpace = taut::CudaSpace;

#include "edge_cases.hpp"
#include "suite.hpp"
