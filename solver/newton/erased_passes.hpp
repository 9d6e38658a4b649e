// All that a Newton system of run-time size asks of a model. Only this is compiled for each model.
#pragma once

#include <taut/linalg/chebyshev_step.hpp>
#include <taut/linalg/projector.hpp>
#include <taut/linalg/space.hpp>
#include <taut/linalg/view.hpp>
#include <taut/solver/newton/jacobian_writer.hpp>
#include <taut/solver/newton/tracer.hpp>

#include <memory>

namespace taut::newton {

/// One of the two matrices of M - gamma J.
enum class Part { jacobian, mass };

/// The arguments of the model.
struct Site {
  double t;
  const double* y;
  const double* yp;
  View<const double> p;
};

/// Which members a model has.
struct ModelForm {
  bool mass;
  bool residual;
  bool differentiable;  ///< f or F takes dual numbers
  bool by_rows;         ///< f or F takes dual numbers one row at a time
  bool traceable_mass;
  bool own_jacobian;
  bool own_preconditioner;

  bool implicit() const { return mass || residual; }
  bool traceable(Part part) const { return part == Part::mass && mass ? traceable_mass : differentiable; }
};

/// (`mass` M + `jacobian` J) v
struct Product {
  double mass;
  double jacobian;
  const double* v;
};

/// Where single entries of J go. With no `rows`, the matrix is dense and by columns.
struct Entries {
  int count;
  double* values;
  const int* rows = nullptr;
  const int* columns = nullptr;
};

/// A member that the model's form rules out does nothing.
template <Space S>
class ModelPasses {
 public:
  virtual ~ModelPasses() = default;
  virtual std::unique_ptr<ModelPasses> clone() const = 0;
  virtual ModelForm form() const = 0;

  /// f or F, of a model that is not differentiable.
  virtual void evaluate(const Site& at, double* out) = 0;
  virtual void multiply_mass(const Site& at, const double* v, double* out) = 0;
  /// `mass_v` is M v, unless the model is fully implicit.
  virtual Projections multiply(const Site& at, const Product& product, const double* mass_v,
                               const Projector& projector) = 0;
  /// With the product (I - gamma J) x in the same kernel, for an ODE by rows on a GPU.
  virtual ChebyshevProgress take_step(const Site& at, double gamma, const ChebyshevStep& step) = 0;
  virtual void differentiate(const Site& at, const Entries& entries) = 0;

  /// Adds some rows of df/dy, M, dF/dy or dF/dy' to the tape. The site is in host memory.
  virtual void trace(const Site& at, Part part, View<const int> rows, ad::Tape& tape) const = 0;
  /// The site is in host memory.
  virtual void write_jacobian(const Site& at, Jacobian matrix) const = 0;

  virtual void prepare_preconditioner(const Site& at, double gamma) = 0;
  virtual void precondition(const Site& at, double gamma, const double* r, double* z) = 0;
};

}  // namespace taut::newton
