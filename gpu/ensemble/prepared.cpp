#include <taut/gpu/device_model.hpp>
#include <taut/gpu/ensemble/prepared.hpp>

#include <fmt/format.h>

namespace taut {

void detail::check_capacity(int capacity, int size, int max_size) {
  if (capacity <= 0)
    throw InputError(
        fmt::format("prepare got room for {} cells; give the most that you will advance", capacity));
  if (size > max_size) {
    throw InputError(
        fmt::format("a prepared ensemble takes at most {} equations, not {}; use taut::solve on an Ensemble",
                    max_size, size));
  }
}

template <std::floating_point Real>
PreparedEnsemble<Real>::PreparedEnsemble(const detail::Kernel& kernel, const detail::Common<Real>& common,
                                         const std::vector<double>& p, std::shared_ptr<const void> model,
                                         std::size_t model_bytes, int capacity, cudaStream_t stream)
    : capacity_(capacity),
      changes_parameters_(kernel.changes_parameters),
      launcher_(kernel, capacity, stream),
      batch_(common.batch()),
      reports_(static_cast<std::size_t>(capacity), stream),
      steps_(static_cast<std::size_t>(capacity), stream) {
  const auto memory = detail::device_memory(stream);
  const auto place = [&](const auto& values) {
    const auto placed = memory->place(values.data(), values.size());
    held_.push_back(placed);
    return placed.get();
  };
  batch_.models = place(std::span(static_cast<const std::byte*>(model.get()), model_bytes));
  held_.push_back(std::move(model));  // and with it its tables
  batch_.p = {place(std::vector<Real>(p.begin(), p.end()))};
  batch_.tolerances.atol_each = place(common.atol);
  batch_.schedule.nonnegative = place(common.nonnegative);
  batch_.schedule.knots = {place(common.knots), batch_.schedule.knots.size()};
  batch_.save_at.items = place(common.save_at);
  batch_.jumps.items = place(common.jumps);
  batch_.reports = reports_.data();
  batch_.step = steps_.data();
  cuda::check(cudaMemsetAsync(steps_.data(), 0, steps_.size() * sizeof(Real), stream),
              "preparing an ensemble");
}

template <std::floating_point Real>
void PreparedEnsemble<Real>::advance(const Cells<Real>& cells, Interval interval) {
  if (cells.count < 0 || cells.count > capacity_) {
    throw InputError(fmt::format("advance got {} cells, but room for {} was prepared; prepare more",
                                 cells.count, capacity_));
  }
  if (cells.count == 0) return;
  if (cells.y.data == nullptr || (cells.count > 1 && cells.y.member_stride == 0)) {
    throw InputError("Cells::y needs a device pointer and the strides between cells and between components");
  }
  if (batch_.max_rows > 0 && cells.rows == nullptr)
    throw InputError("Options::save_at needs a place for its rows; set Cells::rows");
  detail::check_times(interval.t0, interval.t1, {}, {}, {});

  Batch<Real> batch = batch_;
  if (cells.p.data != nullptr) batch.p = cells.p;
  if (changes_parameters_ && batch.parameters > 0 &&
      (cells.p.data == nullptr || (cells.count > 1 && cells.p.member_stride == 0))) {
    throw InputError("the model's handlers may change p, so each cell needs its own; set Cells::p");
  }
  batch.count = cells.count;
  batch.schedule.t0 = interval.t0;
  batch.schedule.t1 = interval.t1;
  batch.y0 = {cells.y.data, cells.y.member_stride, cells.y.stride};
  batch.last_y = cells.y;
  batch.skip = cells.skip;
  batch.rows = cells.rows;
  batch.continues = true;
  launcher_.launch(batch);
}

template class PreparedEnsemble<float>;
template class PreparedEnsemble<double>;

}  // namespace taut
