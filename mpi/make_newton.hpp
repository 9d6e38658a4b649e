// Puts one rank's model behind the Newton ladder.
#pragma once

#include <taut/mpi/arguments.hpp>
#include <taut/mpi/squared.hpp>

namespace taut::mpi {

/// What a rank assembles its rows of the Jacobian from.
template <Space S>
class HasSquaredPasses {
 public:
  virtual ~HasSquaredPasses() = default;
  virtual std::unique_ptr<newton::ModelPasses<S>> squared_passes() const = 0;
};

template <Space S, Model M>
class SlicePasses final : public newton::PassesOf<DistributedSpace<S>, M>, public HasSquaredPasses<S> {
 public:
  SlicePasses(const DistributedSpace<S>& space, const M& model)
      : newton::PassesOf<DistributedSpace<S>, M>(space, model),
        slice_(space),
        squared_{model, space.input_size()} {}

  std::unique_ptr<newton::ModelPasses<DistributedSpace<S>>> clone() const override {
    return std::make_unique<SlicePasses>(slice_, squared_.model);
  }

  std::unique_ptr<newton::ModelPasses<S>> squared_passes() const override {
    return std::make_unique<newton::PassesOf<S, Squared<M>>>(slice_.local().resized(squared_.size), squared_);
  }

 private:
  DistributedSpace<S> slice_;
  Squared<M> squared_;
};

/// `erased_engine` finds this in place of taut::make_newton.
template <Space S, Model M>
std::unique_ptr<ErasedNewton<DistributedSpace<S>>> make_newton(const DistributedSpace<S>& space,
                                                               const M& model, const NewtonSetup& setup) {
  return newton::make_ladder<DistributedSpace<S>>(space, std::make_unique<SlicePasses<S, M>>(space, model),
                                                  setup);
}

}  // namespace taut::mpi
