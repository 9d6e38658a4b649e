// The ranks of one call: their reductions, their messages, and how they fail together.
//
// Every reduction is an MPI_Allreduce of one shape, with a flag for failure. A rank that throws tells its
// neighbours, which may be waiting for its ghost values, and then joins whichever reduction comes next with
// the flag set. So no rank waits for one that has left, wherever the exception came from.
#pragma once

#include <mpi.h>

#include <cstddef>
#include <cstring>
#include <exception>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

namespace taut::mpi {

/// What all ranks throw for an exception on one of them that is no InputError or DeviceError.
class RankError : public std::runtime_error {
 public:
  RankError(const std::string& message, int failed, std::exception_ptr own)
      // NOLINTNEXTLINE(bugprone-throw-keyword-missing): it is kept, for the caller to throw
      : std::runtime_error(message), rank_(failed), cause_(std::move(own)) {}

  /// The lowest rank that threw.
  int rank() const { return rank_; }
  /// What this rank threw, or null.
  std::exception_ptr cause() const { return cause_; }

 private:
  int rank_;
  std::exception_ptr cause_;
};

/// One rank's communication.
struct Traffic {
  long long reductions = 0;  ///< each of `Team::reduction_bytes`
  long long exchanges = 0;   ///< each with one message to every neighbour
  long long bytes_sent = 0;  ///< in those messages
};

/// Throws unless an MPI call succeeded. Under MPI's default error handler, a failed one does not return.
void check(int code);
/// Throws an InputError unless MPI is running and `comm` is one group of ranks.
void check_communicator(MPI_Comm comm);

class Team {
 public:
  static constexpr std::size_t reduction_bytes = 256;
  /// The most vectors that one exchange carries.
  static constexpr int max_width = 4;

  /// How many entries go to a rank in each exchange, and come from it.
  struct Neighbour {
    int rank;
    int sent;
    int received;
  };

  /// Works on a duplicate, so that its messages never meet the caller's.
  explicit Team(MPI_Comm callers);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  int rank() const { return rank_; }
  int size() const { return size_; }
  const Traffic& traffic() const { return traffic_; }

  /// Runs `work`, within which the members below may be used. If it throws on any rank, all throw the same.
  template <class Work>
  void run(const Work& work) {
    run([](const void* context) { (*static_cast<const Work*>(context))(); }, &work);
  }

  /// Combines the ranks' values in their order.
  template <class T, class Combine>
  T reduce(T value, Combine combine) {
    static_assert(std::is_trivially_copyable_v<T> && sizeof(T) <= value_bytes);
    const auto merge = [&](const void* lower, void* higher) {
      T a = value;
      T b = value;
      std::memcpy(static_cast<void*>(&a), lower, sizeof(T));
      std::memcpy(static_cast<void*>(&b), higher, sizeof(T));
      b = combine(a, b);
      std::memcpy(higher, &b, sizeof(T));
    };
    reduce(&value, sizeof(T), {&merge, [](const void* context, const void* lower, void* higher) {
                                 (*static_cast<decltype(&merge)>(context))(lower, higher);
                               }});
    return value;
  }

  bool any(bool mine);

  /// Waits for all ranks, and returns the communicator for collective calls, until anything else may throw.
  MPI_Comm meet();

  /// Each must list the other.
  void link(std::vector<Neighbour> neighbours);
  /// Entries of `width` numbers, in the order of the neighbours.
  double* outgoing() { return outgoing_.data(); }
  const double* incoming() const { return incoming_.data(); }
  void exchange(int width);

 private:
  static constexpr std::size_t value_bytes = reduction_bytes - 8;
  struct Record;
  struct Merger {
    const void* context = nullptr;
    void (*merge)(const void* context, const void* lower, void* higher) = nullptr;
  };

  void run(void (*work)(const void*), const void* context);
  void reduce(void* value, std::size_t bytes, Merger merger);
  void combine_all(Record& record, Merger merger);
  static void combine_pairs(void* lower, void* higher, int* count, MPI_Datatype* type);
  int withdraw(bool own_fault);
  [[noreturn]] void throw_alike(int culprit, const std::exception_ptr& own);

  static thread_local Merger merger_;  // MPI gives an operation no context

  MPI_Comm comm_ = MPI_COMM_NULL;
  MPI_Datatype record_type_ = MPI_DATATYPE_NULL;
  MPI_Op operation_ = MPI_OP_NULL;
  int rank_ = 0;
  int size_ = 0;
  int culprit_;
  Traffic traffic_;

  // The buffers are here so that they outlive the sends that a failure leaves pending.
  std::vector<Neighbour> neighbours_;
  std::vector<double> outgoing_;
  std::vector<double> incoming_;
  std::vector<MPI_Request> requests_;  // the receives, the sends, and the farewells
  std::vector<MPI_Status> arrivals_;
};

/// A rank's number among those that share its machine's memory, and their count.
struct Seat {
  int place = 0;
  int ranks = 0;
};
Seat seat_on_machine(Team& team);

/// Runs `work`, which must not communicate, on each rank. If it throws on any, all throw the same error.
template <class Work>
void together(MPI_Comm comm, const Work& work) {
  Team(comm).run(work);
}

}  // namespace taut::mpi
