// A solve's input, checked and laid out for the driver, with nothing left that depends on the model's type.
#pragma once

#include <taut/solver/driver/timeline.hpp>
#include <taut/solver/method.hpp>
#include <taut/solver/options.hpp>

#include <cstddef>
#include <memory>
#include <vector>

namespace taut::detail {

/// What is known of a model without its type.
struct Facts {
  int size;
  int events;
  int outputs;
  int scratch;
  bool has_mass;
  bool fully_implicit;
  bool has_stiff_part;
  bool has_initial;
  bool has_indices;
  bool differentiable;
  bool small;
  bool in_kernel = false;     ///< a member of an ensemble on the GPU
  bool mass_varies = false;   ///< with time
  bool has_tangents = false;  ///< the state holds derivatives too
};

/// One problem, apart from its model.
struct Start {
  const std::vector<double>& y0;
  double t0;
  double t1;
  const std::vector<double>& p;
};

/// Throws an InputError for input that cannot be solved.
void check_model(const Facts& facts);
void check_start(const Facts& facts, const Start& start, const Options& options);
void check_options(const Facts& facts, const Options& options, double epsilon);
void check_times(double t0, double t1, const std::vector<double>& save_at, const std::vector<double>& jumps,
                 const std::vector<double>& knots);

/// The bytes that a solution may store.
std::size_t output_limit(const Options& options);
void check_output_fits(std::size_t bytes, const Options& options);

/// For a small model at a tight tolerance: Radau's order pays until its complex factors cost too much.
constexpr Method iterated_method(int size) { return size <= 6 ? Method::radau5 : Method::bdf; }

/// Refuses a method that cannot take the model, and picks one for `automatic`.
Method resolve(Method method, const Facts& facts, const Options& options);

/// The jumps within the interval, in the order met.
std::vector<Jump> order_jumps(double t0, double t1, const std::vector<double>& jumps);
std::vector<double> order_knots(double t0, double t1, const std::vector<double>& knots);
std::vector<char> nonnegative_flags(const Options& options, int size);
/// The options that are plain numbers.
Schedule limits_of(const Options& options);

/// The memory that a solve's vectors live in.
class Memory {
 public:
  virtual ~Memory() = default;
  virtual std::shared_ptr<void> allocate(std::size_t bytes) const = 0;
  /// In either direction. It has finished on return.
  virtual void copy_bytes(const void* from, void* to, std::size_t bytes) const = 0;

  template <class T>
  std::shared_ptr<T> place(const T* host, std::size_t count) const {
    if (count == 0) return nullptr;
    auto placed = std::static_pointer_cast<T>(allocate(count * sizeof(T)));
    copy_bytes(host, placed.get(), count * sizeof(T));
    return placed;
  }

  void copy(const double* from, double* to, int count) const {
    copy_bytes(from, to, static_cast<std::size_t>(count) * sizeof(double));
  }
};

std::shared_ptr<const Memory> host_memory();

/// A copy has its own parameters, and shares the rest.
class Job {
 public:
  Job(const Facts& model, const Start& start, const Options& options, Method resolved,
      std::shared_ptr<const Memory> where, bool interpolates);
  Job(const Job& other);
  Job(Job&& other) noexcept;
  Job& operator=(const Job&) = delete;
  Job& operator=(Job&&) = delete;
  ~Job();

  Facts facts;
  Method method;
  std::shared_ptr<const Memory> memory;
  Schedule schedule;
  Tolerances<double> tolerances;
  View<double> p;

 private:
  struct Lists;
  std::shared_ptr<const Lists> lists_;
  std::shared_ptr<double> parameters_;
};

}  // namespace taut::detail
