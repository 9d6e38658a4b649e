#include <taut/solver/newton/ladder.hpp>

namespace taut::newton {
namespace {

struct AddKeptSlope {
  static constexpr bool elementwise = true;
  AddSlope sink;
  const double* slopes;
  double operator()(int i) const { return sink(i, {0, slopes[i]}); }
};

}  // namespace

Projections project_kept_slopes(const HostSpace& space, const AddSlope& sink, const Projector& projector) {
  const Projected<AddKeptSlope> pass{{sink, projector.out}, projector};
  if (projector.shadow != nullptr) return space.reduce(Projections{}, Merge{}, pass);
  space.for_each(pass);
  return {};
}

template std::unique_ptr<ErasedNewton<HostSpace>> make_ladder(const HostSpace&,
                                                              std::unique_ptr<ModelPasses<HostSpace>>,
                                                              const NewtonSetup&);

}  // namespace taut::newton
