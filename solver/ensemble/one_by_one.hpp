// Members too large for a thread or a block, or without dual numbers, go through the single solve.
#pragma once

#include <taut/solver/ensemble/batch.hpp>
#include <taut/solver/run/engine.hpp>

#include <functional>
#include <memory>

namespace taut::detail {

using EngineFactory = std::function<std::unique_ptr<Engine>(const Start&, const Options&)>;

/// Solves member m of a batch in host memory, in double whatever `Real` is.
template <class Real>
void solve_alone(const Batch<Real>& batch, std::ptrdiff_t m, const Facts& facts, const Options& shared,
                 const EngineFactory& make);

}  // namespace taut::detail
