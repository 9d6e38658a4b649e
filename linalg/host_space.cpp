#include <taut/linalg/host_space.hpp>

#include <exception>

namespace taut::detail {

void run_tasks(int count, void (*task)(const void*, int), const void* context, bool uneven) {
  std::exception_ptr failure;
  int failed_task = count;
  // An exception that left the parallel region would end the program.
  const auto guarded = [&](int k) {
    try {
      task(context, k);
    } catch (...) {
#pragma omp critical(taut_task_failure)
      if (k < failed_task) {
        failed_task = k;
        failure = std::current_exception();
      }
    }
  };
  if (uneven) {  // NOLINT(bugprone-branch-clone): the schedules differ
#pragma omp parallel for schedule(dynamic) if (count > 1)
    for (int k = 0; k < count; ++k) guarded(k);
  } else {
#pragma omp parallel for schedule(static) if (count > 1)
    for (int k = 0; k < count; ++k) guarded(k);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace taut::detail
