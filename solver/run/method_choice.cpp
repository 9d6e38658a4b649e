#include <taut/linalg/error.hpp>
#include <taut/solver/run/job.hpp>

#include <fmt/format.h>

namespace taut::detail {
namespace {

/// What keeps a method from a model, or null.
const char* obstacle(Method method, const Facts& facts) {
  const bool implicit = facts.has_mass || facts.fully_implicit;
  if (method == Method::tsit5 && implicit) return "a mass matrix or a residual; use bdf or radau5";
  if (method == Method::imex4 && implicit) return "a mass matrix or a residual; use esdirk4";
  if (method == Method::imex4 && !facts.has_stiff_part) {
    return "a model that does not name its stiff part; add `stiff` or `stiff_row`, or use esdirk4";
  }
  if (method == Method::rodas5p && facts.fully_implicit) return "a residual; use bdf or radau5";
  if (method == Method::rodas5p && facts.mass_varies) {
    return "a mass matrix that varies with time, which would cost it its order; use bdf or radau5";
  }
  return nullptr;
}

/// A small model has only these methods compiled: see `with_compiled_method`.
Method pick(const Facts& facts, const Options& options) {
  if (facts.has_indices) return Method::radau5;
  if (!facts.small) return Method::bdf;
  const Method iterated = iterated_method(facts.size);
  if (obstacle(Method::rodas5p, facts) != nullptr) return iterated;
  // A Rosenbrock method has no Newton loop for the threads of a warp to diverge in, and no history or factors
  // to lose when knots set its steps.
  const bool favoured = facts.in_kernel || !options.knots.empty();
  if (facts.has_mass && iterated == Method::bdf && !favoured) return iterated;
  const double tightest = favoured ? 5e-8 : (iterated == Method::bdf ? 2e-6 : 5e-5);
  return options.rtol > tightest ? Method::rodas5p : iterated;
}

}  // namespace

Method resolve(Method method, const Facts& facts, const Options& options) {
  if (method == Method::automatic) return pick(facts, options);
  if (const char* cause = obstacle(method, facts))
    throw InputError(fmt::format("{} cannot take {}", name(method), cause));
  return method;
}

}  // namespace taut::detail
