// Reverse-mode derivatives, on the host, of what happens at single times.
#pragma once

#include <taut/solver/adjoint/reversal.hpp>

#include <functional>
#include <vector>

namespace taut::adjoint {

/// Returns the derivatives of `scalar` by y and by p, and then its value.
std::vector<double> pull_back(double t, const std::vector<double>& y, const std::vector<double>& p,
                              const std::function<ad::Tracer(Taped&)>& scalar);

ad::Tracer dot(const double* weights, const std::vector<ad::Tracer>& values);

}  // namespace taut::adjoint
