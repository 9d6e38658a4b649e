#include <taut/linalg/host_space.hpp>

#include "fixture.hpp"

using Host = Fixture<taut::HostSpace>;

TEST_CASE_TEMPLATE("every form of model gives the same Newton system", M, ring::Rows, ring::Whole, ring::Mass,
                   ring::Residual, ring::Legacy, ring::LegacyMass, ring::LegacyResidual,
                   ring::WithJacobian<ring::Legacy>) {
  M model{};
  model.size = 10;
  Host system(model, {});
  const bool exact = taut::Differentiable<M> || taut::detail::OwnJacobian<M>;
  CHECK(system.ring_error(taut::Implicit<M>, 0.5, 0.1) < (exact ? 1e-12 : 1e-5));
  CHECK((system.stats.rhs_calls == 0) == exact);
}
