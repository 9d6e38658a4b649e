#include "sweep.hpp"

namespace cli {

taut::EnsembleSolution<double> sweep_on_gpu(const taut::problems::AnyStandard& standard,
                                            const Rows& parameters, const taut::Options& options) {
  return sweep_on(taut::gpu, standard, parameters, options);
}

}  // namespace cli
