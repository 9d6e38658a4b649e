// The definition of make_erased_engine, for the library's own files.
#pragma once

#include <taut/solver/run/erased.hpp>
#include <taut/solver/run/small_system.hpp>

TAUT_SHARED_BEGIN
namespace taut::detail {

/// Gives AnyEquations the face of Equations.
template <Space S>
class ErasedEquations {
 public:
  using Real = double;
  using StateSpace = S;
  using EventSpace = S;
  using OutputSpace = S;
  static constexpr bool may_be_implicit = true;
  static constexpr bool may_have_events = true;

  S space;
  Cloned<AnyEquations<S>> model;
  View<double> p;

  ErasedEquations(const S& where, const Job& job, std::unique_ptr<AnyEquations<S>> any)
      : space(where), model(std::move(any)), p(job.p), facts_(job.facts) {}

  void use_parameters(View<double> parameters) {
    p = parameters;
    model->use_parameters(p);
  }

  bool implicit() const { return facts_.has_mass || facts_.fully_implicit; }
  bool fully_implicit() const { return facts_.fully_implicit; }
  bool has_indices() const { return facts_.has_indices; }
  bool has_tangents() const { return facts_.has_tangents; }
  S event_space() const {
    if constexpr (Distributed<S>) return space.of_events();
    return space.resized(facts_.events);
  }
  S output_space() const { return space.resized(facts_.outputs); }

#define TAUT_FORWARD(name)              \
  template <class... Arguments>         \
  auto name(Arguments... given) const { \
    return model->name(given...);       \
  }
  TAUT_FORWARD(has_on_event)
  TAUT_FORWARD(defect)
  TAUT_FORWARD(stiff_defect)
  TAUT_FORWARD(rhs)
  TAUT_FORWARD(mass)
  TAUT_FORWARD(time_derivative)
  TAUT_FORWARD(events)
  TAUT_FORWARD(directions)
  TAUT_FORWARD(weigh_by_index)
  TAUT_FORWARD(outputs)
  TAUT_FORWARD(initial)
  TAUT_FORWARD(on_event)
  TAUT_FORWARD(on_jump)
  TAUT_FORWARD(align_with_event)
  TAUT_FORWARD(align_with_time)
#undef TAUT_FORWARD

 private:
  Facts facts_;
};

template <Space S>
std::unique_ptr<Engine> make_erased_engine(const S& space, Job&& job, const double* y0,
                                           std::unique_ptr<AnyEquations<S>> equations,
                                           std::unique_ptr<ErasedNewton<S>> newton) {
  ErasedEquations<S> erased(space, job, std::move(equations));
  ErasedNewtonSystem<S> linear{std::move(newton)};
  const auto make = [&]<Method method>(MethodConstant<method>) -> std::unique_ptr<Engine> {
    using Made = EngineOf<DriverOf<method, ErasedEquations<S>, ErasedNewtonSystem<S>>>;
    return std::make_unique<Made>(std::move(job), y0, std::move(erased), std::move(linear));
  };
  switch (job.method) {
    case Method::tr_bdf2: return make(tr_bdf2);
    case Method::esdirk4: return make(esdirk4);
    case Method::rodas5p: return make(rodas5p);
    case Method::radau5: return make(radau5);
    case Method::tsit5: return make(tsit5);
    case Method::imex4: return make(imex4);
    default: return make(bdf);
  }
}

}  // namespace taut::detail
TAUT_SHARED_END
