#include <taut/linalg/host_space.hpp>

using TestSpace = taut::HostSpace;

#include "edge_cases.hpp"
#include "suite.hpp"
