#pragma once

#include <taut/gpu/ensemble/launcher.hpp>
#include <taut/solver/ensemble/gatherer.hpp>

#include <concepts>
#include <memory>
#include <vector>

namespace taut {

/// The caller's arrays, in device memory.
template <std::floating_point Real>
struct Cells {
  int count = 0;
  Field<Real> y{};             ///< advanced in place; a cell that fails is left where it failed
  Field<Real> p{};             ///< left out, the problem's parameters; changes by handlers are kept
  const char* skip = nullptr;  ///< cells with a nonzero flag are left alone
  Real* rows = nullptr;        ///< for Options::save_at: the state and then the outputs, by cell and time
};

/// An ensemble that is advanced again and again on the caller's arrays and stream. `taut::prepare` makes one.
template <std::floating_point Real>
class PreparedEnsemble {
 public:
  PreparedEnsemble(const detail::Kernel& kernel, const detail::Common<Real>& common,
                   const std::vector<double>& p, std::shared_ptr<const void> model, std::size_t model_bytes,
                   int capacity, cudaStream_t stream);

  /// Queues one kernel and returns. It neither allocates nor waits.
  void advance(const Cells<Real>& cells, Interval interval);

  /// In device memory, for each cell: how its last advance ended, and the step that its next will try first.
  const Report* reports() const { return reports_.data(); }
  Real* steps() { return steps_.data(); }

 private:
  int capacity_;
  bool changes_parameters_;
  detail::Launcher launcher_;
  Batch<Real> batch_;
  std::vector<std::shared_ptr<const void>> held_;
  DeviceArray<Report> reports_;
  DeviceArray<Real> steps_;
};

namespace detail {
void check_capacity(int capacity, int size, int max_size);
}

}  // namespace taut
