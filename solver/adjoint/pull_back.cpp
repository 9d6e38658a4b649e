#include <taut/linalg/error.hpp>
#include <taut/solver/adjoint/pull_back.hpp>

#include <limits>

namespace taut::adjoint {

std::vector<double> pull_back(double t, const std::vector<double>& y, const std::vector<double>& p,
                              const std::function<ad::Tracer(Taped&)>& scalar) {
  ad::Tape tape(static_cast<int>(y.size() + p.size()), std::numeric_limits<int>::max());
  Taped at{t, {}, {}};
  int variable = 0;
  for (const double value : y) at.y.emplace_back(value, ad::Term{variable++, 1}, &tape);
  for (const double value : p) at.p.emplace_back(value, ad::Term{variable++, 1}, &tape);
  const ad::Tracer result = scalar(at);
  tape.add_row(result);
  if (tape.exhausted())
    throw InputError("an observation or a jump takes over a billion operations; use taut::sensitivities");

  std::vector<double> derivatives(y.size() + p.size() + 1);
  for (const auto& [node, slope] : tape.entries()) derivatives[static_cast<std::size_t>(node)] = slope;
  derivatives.back() = result.real;
  return derivatives;
}

ad::Tracer dot(const double* weights, const std::vector<ad::Tracer>& values) {
  ad::Tracer sum = 0;
  for (const ad::Tracer& value : values) sum += *weights++ * value;
  return sum;
}

}  // namespace taut::adjoint
