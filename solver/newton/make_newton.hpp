// Puts a model behind a Newton system of run-time size.
#pragma once

#include <taut/linalg/host_space.hpp>
#include <taut/solver/model/evaluate.hpp>
#include <taut/solver/model/model_passes.hpp>
#include <taut/solver/newton/erased_passes.hpp>
#include <taut/solver/newton/newton_system.hpp>

#include <memory>
#include <vector>

TAUT_SHARED_BEGIN
namespace taut {
namespace newton {

using Input = View<const double>;

template <class S>
concept Streamed = requires(const S& space) { space.stream(); };

template <class M>
concept OwnJacobian = JacobianWithLanes<M, Jacobian> || requires(const M& model, Input v, Jacobian matrix) {
  model.jacobian(0.0, v, v, matrix);
};

template <class M>
concept PreconditionsWhole =
    requires(M& model, Input v, View<double> z) { model.precondition(0.0, v, v, 0.0, v, z); };

template <class M>
concept PreconditionsRows =
    requires(const M& model, Input v) { model.precondition_row(0, 0.0, v, v, 0.0, v); };

template <class M>
concept LaunchesPreconditioner = requires(M& model, const double* v, double* z) {
  model.launch_precondition(0.0, v, v, 0.0, v, z, nullptr);
};

/// A point that moves along `rate` times `direction`.
struct Drifting {
  using value_type = ad::Dual<double>;
  const double* point;
  const double* direction;
  double rate;
  int count;
  // NOLINTNEXTLINE(readability-const-return-type): lets a model write `auto& x = y[0]`
  TAUT_FN const value_type operator[](std::ptrdiff_t i) const { return {point[i], rate * direction[i]}; }
  TAUT_FN int size() const { return count; }
};

/// `mass` M v + `jacobian` times a row's slope
struct AddSlope {
  double mass;
  const double* mass_v;
  double jacobian;
  TAUT_FN double operator()(int i, const ad::Dual<double>& row) const {
    return mass * mass_v[i] + jacobian * ad::finite_or_zero(row.slope);
  }
};

struct KeepSlope {
  double* out;
  void operator()(int i, const ad::Dual<double>& row) const { out[i] = row.slope; }
};

/// Turns the slopes in `projector.out` into a product and projects it, on vector registers.
Projections project_kept_slopes(const HostSpace& space, const AddSlope& sink, const Projector& projector);

template <Distributed S>
Projections project_kept_slopes(const S& space, const AddSlope& sink, const Projector& projector) {
  const Projections part = project_kept_slopes(space.local(), sink, projector);
  return projector.shadow != nullptr ? space.join(part, Merge{}) : part;
}

template <class Member, class HeldModel>
struct DifferentiateEntry {
  HeldModel model;
  Site at;
  int size;
  Entries entries;

  TAUT_INLINE double entry(int i, int j) const {
    using Dual = ad::Dual<double>;
    using Constants = ad::Constants<Dual, Input>;
    const member::Arguments<Dual, ad::Seeded<double>, Constants, Constants> arguments{
        at.t, {at.y, j, size}, {at.p}, {{at.yp, size}}};
    const double slope = ad::finite_or_zero(Dual(Member::row(model, i, arguments)).slope);
    return std::is_same_v<Member, member::Residual> ? -slope : slope;
  }

  TAUT_INLINE void operator()(int k) const {
    const bool listed = entries.rows != nullptr;
    entries.values[k] = entry(listed ? entries.rows[k] : k % size, listed ? entries.columns[k] : k / size);
  }
};

/// The same on a CPU, where all that the entries of a row share moves out of the inner loop.
template <class Pass>
[[gnu::flatten, gnu::noinline]] void differentiate_by_rows(const Pass pass, int begin, int end,
                                                           double* __restrict values) {
  const int* rows = pass.entries.rows;
  for (int k = begin; k < end;) {
    const int i = rows[k];
    do {
      values[k] = pass.entry(i, pass.entries.columns[k]);
      ++k;
    } while (k < end && rows[k] == i);
  }
}

template <class HeldModel>
struct PreconditionRow {
  HeldModel model;
  Site at;
  double gamma;
  Input r;
  double* z;
  TAUT_INLINE void operator()(int i) const {
    z[i] = model.precondition_row(i, at.t, Input(at.y, r.size()), at.p, gamma, r);
  }
};

template <Space S, Model M>
class PassesOf : public ModelPasses<S> {
  using Dual = ad::Dual<double>;
  using Constants = ad::Constants<Dual, Input>;
  using Equations = std::conditional_t<FullyImplicit<M>, member::Residual, member::Rhs>;
  static constexpr bool has_mass = HasMass<M> && !FullyImplicit<M>;
  static constexpr bool has_rows = member::ByRows<M, Equations, Dual>;
  static constexpr bool launches = Streamed<S> && LaunchesKernels<M> && !has_rows;
  static constexpr bool differentiable = Differentiable<M> && !launches;
  static constexpr bool launches_preconditioner = Streamed<S> && LaunchesPreconditioner<M>;
  static constexpr bool preconditions_whole = !Streamed<S> && PreconditionsWhole<M>;
  static_assert(!(OwnJacobian<M> && FullyImplicit<M>),
                "`jacobian` gives df/dy, which a model with a `residual` does not have: leave it out");

 public:
  PassesOf(const S& space, const M& model) : space_(space), model_(model) {
    const S work = space.resized(space.size() + scratch_of(model));
    if constexpr (differentiable && !has_rows) duals_ = work.template allocate<Dual>();
    if constexpr ((has_mass && !member::ByRows<M, member::Mass>) ||
                  (!differentiable && member::Whole<M, Equations>)) {
      values_ = work.template allocate<double>();
    }
  }

  std::unique_ptr<ModelPasses<S>> clone() const override {
    return std::make_unique<PassesOf>(space_, model_);
  }

  ModelForm form() const override {
    return ModelForm{
        .mass = has_mass,
        .residual = FullyImplicit<M>,
        .differentiable = differentiable,
        .by_rows = has_rows,
        .traceable_mass = member::Generic<M, member::Mass>,
        .own_jacobian = OwnJacobian<M>,
        .own_preconditioner = launches_preconditioner || preconditions_whole || PreconditionsRows<M>};
  }

  void evaluate([[maybe_unused]] const Site& at, [[maybe_unused]] double* out) override {
    if constexpr (launches) {
      model_.launch_rhs(at.t, at.y, at.p.data(), out, space_.stream());
    } else if constexpr (!differentiable && member::Has<M, Equations>) {
      store<Equations>({at.t, input(at.y), at.p, input(at.yp)}, out);
    }
  }

  void multiply_mass([[maybe_unused]] const Site& at, [[maybe_unused]] const double* v,
                     [[maybe_unused]] double* out) override {
    if constexpr (has_mass) store<member::Mass>({at.t, input(v), at.p}, out);
  }

  Projections multiply([[maybe_unused]] const Site& at, [[maybe_unused]] const Product& product,
                       [[maybe_unused]] const double* mass_v,
                       [[maybe_unused]] const Projector& projector) override {
    if constexpr (!differentiable) {
      return {};
    } else if constexpr (FullyImplicit<M>) {
      const int n = space_.size();
      return project_slopes(
          member::Arguments<Dual, Drifting, Constants>{
              at.t, {at.y, product.v, -product.jacobian, n}, {at.p}, {at.yp, product.v, product.mass, n}},
          {0, product.v, 1}, projector);
    } else {
      return project_slopes(along(at, product.v), {product.mass, mass_v, product.jacobian}, projector);
    }
  }

  ChebyshevProgress take_step([[maybe_unused]] const Site& at, [[maybe_unused]] double gamma,
                              [[maybe_unused]] const ChebyshevStep& step) override {
    if constexpr (!OnHost<S> && has_rows && !has_mass && !FullyImplicit<M>) {
      const AddSlope sink{1, step.x, -gamma};
      return taut::take_step(space_, evaluation<Equations>(space_, model_, along(at, step.x), nullptr, sink),
                             step);
    } else {
      return {};
    }
  }

  void differentiate([[maybe_unused]] const Site& at, [[maybe_unused]] const Entries& entries) override {
    if constexpr (has_rows) {
      const DifferentiateEntry<Equations, pass::Held<S, M>> pass{model_, at, space_.size(), entries};
      if constexpr (std::is_same_v<S, HostSpace>) {
        if (entries.rows != nullptr) {
          return HostSpace(entries.count).for_chunks([&](int begin, int end) {
            differentiate_by_rows(pass, begin, end, entries.values);
          });
        }
      }
      space_.resized(entries.count).for_each(pass);
    }
  }

  void trace([[maybe_unused]] const Site& at, [[maybe_unused]] Part part,
             [[maybe_unused]] View<const int> rows, [[maybe_unused]] ad::Tape& tape) const override {
    if constexpr (has_mass && member::Generic<M, member::Mass>) {
      if (part == Part::mass) return record<member::Mass>(at, true, rows, tape);
    }
    if constexpr (differentiable) record<Equations>(at, part == Part::jacobian, rows, tape);
  }

  void write_jacobian([[maybe_unused]] const Site& at, [[maybe_unused]] Jacobian matrix) const override {
    if constexpr (JacobianWithLanes<M, Jacobian>) {
      const int count = jacobian_scratch_of(model_);
      std::vector<double> scratch(static_cast<std::size_t>(count));
      model_.jacobian(at.t, input(at.y), at.p, matrix, View<double>(scratch.data(), count), OneLane{});
    } else if constexpr (OwnJacobian<M>) {
      model_.jacobian(at.t, input(at.y), at.p, matrix);
    }
  }

  void prepare_preconditioner([[maybe_unused]] const Site& at, [[maybe_unused]] double gamma) override {
    if constexpr (Streamed<S>) {
      if constexpr (requires { model_.launch_prepare_preconditioner(0.0, at.y, at.y, 0.0, nullptr); }) {
        model_.launch_prepare_preconditioner(at.t, at.y, at.p.data(), gamma, space_.stream());
      }
    } else if constexpr (requires { model_.prepare_preconditioner(0.0, at.p, at.p, 0.0); }) {
      model_.prepare_preconditioner(at.t, input(at.y), at.p, gamma);
    }
  }

  void precondition([[maybe_unused]] const Site& at, [[maybe_unused]] double gamma,
                    [[maybe_unused]] const double* r, [[maybe_unused]] double* z) override {
    if constexpr (launches_preconditioner) {
      model_.launch_precondition(at.t, at.y, at.p.data(), gamma, r, z, space_.stream());
    } else if constexpr (preconditions_whole) {
      model_.precondition(at.t, input(at.y), at.p, gamma, input(r), View<double>(z, space_.size()));
    } else if constexpr (PreconditionsRows<M>) {
      space_.for_each(PreconditionRow<pass::Held<S, M>>{model_, at, gamma, input(r), z});
    }
  }

 private:
  Input input(const double* vector) const { return {vector, space_.size()}; }

  member::Arguments<Dual, ad::Moving<double>, Constants> along(const Site& at, const double* v) const {
    return {at.t, {at.y, v, space_.size()}, {at.p}};
  }

  template <class Member>
  void store(const member::Sample<double>& arguments, double* out) {
    space_.for_each(evaluation<Member>(space_, model_, arguments, values_.data(), pass::Store<double>{out}));
  }

  template <class A>
  Projections project_slopes(const A& arguments, const AddSlope& sink, const Projector& projector) {
    if constexpr (OnHost<S>) {
      space_.for_each(
          evaluation<Equations>(space_, model_, arguments, duals_.data(), KeepSlope{projector.out}));
      return project_kept_slopes(space_, sink, projector);
    } else {
      return project(space_, evaluation<Equations>(space_, model_, arguments, duals_.data(), sink),
                     projector);
    }
  }

  template <class Member>
  void record(const Site& at, bool by_y, View<const int> rows, ad::Tape& tape) const {
    using ad::Tracer;
    const int n = space_.size();
    const member::Arguments<Tracer, ad::Traced, ad::Constants<Tracer, Input>> arguments{
        at.t, {at.y, by_y ? &tape : nullptr, n}, {at.p}, {at.yp, by_y ? nullptr : &tape, n}};
    if constexpr (member::ByRows<M, Member, Tracer>) {
      for (int k = 0; k < rows.size() && !tape.exhausted(); ++k) {
        tape.add_row(Member::row(model_, rows[k], arguments));
        tape.rewind();
      }
    } else {
      std::vector<Tracer> out(n + scratch_of(model_));
      member::call_whole<Member>(model_, arguments, out.data(), n);
      for (const int i : rows) tape.add_row(out[i]);
    }
  }

  S space_;
  M model_;
  ArrayOf<S, Dual> duals_;
  ArrayOf<S, double> values_;
};

/// Compiled into the library, for the host and for CUDA.
template <Space S>
std::unique_ptr<ErasedNewton<S>> make_ladder(const S& space, std::unique_ptr<ModelPasses<S>> passes,
                                             const NewtonSetup& setup);

}  // namespace newton

/// The Newton system that `setup.options` asks for, with taut's choice for what they leave open.
template <Space S, Model M>
std::unique_ptr<ErasedNewton<S>> make_newton(const S& space, const M& model, const NewtonSetup& setup) {
  return newton::make_ladder<S>(space, std::make_unique<newton::PassesOf<S, M>>(space, model), setup);
}

}  // namespace taut
TAUT_SHARED_END
