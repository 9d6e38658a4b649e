// How a gradient is refused, or fails.
#pragma once

#include <taut/solver/solution.hpp>

#include <cstddef>
#include <string>

namespace taut::adjoint {

[[noreturn]] void refuse_event(double t, int index);
[[noreturn]] void refuse_crowded_steps(double t);
[[noreturn]] void refuse_dense_derivatives(std::size_t limit);
[[noreturn]] void fail(const std::string& message, double t, Status status, const Stats& stats);
[[noreturn]] void fail_backward(double t, Status status, const Stats& stats);

}  // namespace taut::adjoint
