#pragma once

#include <taut/linalg/portability.hpp>

namespace taut {

/// How a solve stands. Kernels cannot throw, so this is all that the driver reports.
enum class Status : int {
  running,
  // Good ends
  finished,
  stopped_by_event,
  steady,
  cancelled,
  skipped,
  // Failures
  bad_input,
  too_many_steps,
  step_too_small,
  not_finite,
  newton_diverged,
  singular_matrix,
  inconsistent,
  high_index,
  events_accumulate,
  event_not_finite,
  stiff,
  output_too_large,
};

TAUT_FN bool ok(Status status) { return status < Status::bad_input; }

/// A few words on what a status means.
const char* describe(Status status);

}  // namespace taut
