#include <taut/linalg/error.hpp>
#include <taut/mpi/team.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <new>
#include <string_view>
#include <utility>

namespace taut::mpi {
namespace {

// The least of these and of the ranks that threw is what a reduction reports.
constexpr int healthy = std::numeric_limits<int>::max();
constexpr int following = healthy - 1;

enum Tag : int { values_tag, farewell_tag };

/// Unwinds a rank that has learnt of another's failure.
struct Abandoned {};

/// An exception as it travels. It allocates nothing, since memory may be what ran out.
struct Fault {
  enum Kind : int { input, device, other };
  Kind kind = other;
  char text[2044] = {};

  Fault() = default;
  Fault(Kind of, const char* message) : kind(of) { std::string_view(message).copy(text, sizeof text - 1); }
};

Fault fault_of(const std::exception_ptr& error) {
  try {
    std::rethrow_exception(error);
  } catch (const InputError& refusal) {
    return {Fault::input, refusal.what()};
  } catch (const DeviceError& failure) {
    return {Fault::device, failure.what()};
  } catch (const std::bad_alloc&) {
    return {Fault::other, "memory ran out; spread the work over more machines, or save fewer times"};
  } catch (const std::exception& failure) {
    return {Fault::other, failure.what()};
  } catch (...) {
    return {Fault::other, "something was thrown that is no std::exception"};
  }
}

}  // namespace

void check(int code) {
  if (code == MPI_SUCCESS) return;
  char text[MPI_MAX_ERROR_STRING];
  int length = 0;
  if (MPI_Error_string(code, text, &length) != MPI_SUCCESS) length = 0;
  throw std::runtime_error(fmt::format("MPI failed with code {}: {}", code, std::string_view(text, length)));
}

void check_communicator(MPI_Comm comm) {
  int started = 0;
  int ended = 0;
  check(MPI_Initialized(&started));
  check(MPI_Finalized(&ended));
  if (started == 0 || ended != 0)
    throw InputError("MPI is not running; call taut::mpi between MPI_Init and MPI_Finalize");
  if (comm == MPI_COMM_NULL)
    throw InputError("the communicator is MPI_COMM_NULL; call taut::mpi only on the ranks that belong to it");
  int two_groups = 0;
  check(MPI_Comm_test_inter(comm, &two_groups));
  if (two_groups != 0) throw InputError("the communicator has two groups; join them by MPI_Intercomm_merge");
}

struct Team::Record {
  int culprit;
  alignas(8) unsigned char value[value_bytes];
};

thread_local Team::Merger Team::merger_;

Team::Team(MPI_Comm callers) : culprit_(healthy) {
  static_assert(sizeof(Record) == reduction_bytes);
  check_communicator(callers);
  check(MPI_Comm_dup(callers, &comm_));
  check(MPI_Comm_rank(comm_, &rank_));
  check(MPI_Comm_size(comm_, &size_));
  check(MPI_Type_contiguous(sizeof(Record), MPI_BYTE, &record_type_));
  check(MPI_Type_commit(&record_type_));
  // Declared not to commute, so that every rank adds in one order and gets the same bits.
  check(MPI_Op_create(combine_pairs, 0, &operation_));
}

// A destructor has no way to report these calls' failure.
Team::~Team() {
  MPI_Op_free(&operation_);
  MPI_Type_free(&record_type_);
  MPI_Comm_free(&comm_);
}

void Team::combine_pairs(void* lower, void* higher, int* count, MPI_Datatype* /*type*/) {
  for (int k = 0; k < *count; ++k) {
    const Record& a = static_cast<const Record*>(lower)[k];
    Record& b = static_cast<Record*>(higher)[k];
    b.culprit = std::min(a.culprit, b.culprit);
    if (b.culprit == healthy && merger_.merge != nullptr) merger_.merge(merger_.context, a.value, b.value);
  }
}

void Team::combine_all(Record& record, Merger merger) {
  merger_ = merger;
  check(MPI_Allreduce(MPI_IN_PLACE, &record, 1, record_type_, operation_, comm_));
  culprit_ = record.culprit;
  ++traffic_.reductions;
}

void Team::reduce(void* value, std::size_t bytes, Merger merger) {
  Record record{healthy, {}};
  std::memcpy(record.value, value, bytes);
  combine_all(record, merger);
  if (culprit_ != healthy) throw Abandoned{};
  std::memcpy(value, record.value, bytes);
}

bool Team::any(bool mine) { return reduce(mine, std::logical_or<>()); }

MPI_Comm Team::meet() {
  any(false);
  return comm_;
}

void Team::link(std::vector<Neighbour> neighbours) {
  std::size_t sent = 0;
  std::size_t received = 0;
  for (const Neighbour& neighbour : neighbours) {
    sent += static_cast<std::size_t>(neighbour.sent);
    received += static_cast<std::size_t>(neighbour.received);
  }
  outgoing_.resize(sent * max_width);
  incoming_.resize(received * max_width);
  requests_.assign(3 * neighbours.size(), MPI_REQUEST_NULL);
  arrivals_.assign(neighbours.size(), MPI_Status{});
  meet();  // so that either all ranks have neighbours to take leave of, or none has
  neighbours_ = std::move(neighbours);
}

void Team::exchange(int width) {
  const int count = static_cast<int>(neighbours_.size());
  if (count == 0) return;
  MPI_Request* receives = requests_.data();
  MPI_Request* sends = receives + count;
  double* in = incoming_.data();
  const double* out = outgoing_.data();
  for (int k = 0; k < count; ++k) {
    const auto [other, sent, received] = neighbours_[k];
    check(MPI_Irecv(in, width * received, MPI_DOUBLE, other, MPI_ANY_TAG, comm_, receives + k));
    check(MPI_Isend(out, width * sent, MPI_DOUBLE, other, values_tag, comm_, sends + k));
    in += width * received;
    out += width * sent;
  }
  check(MPI_Waitall(count, receives, arrivals_.data()));
  for (const MPI_Status& arrival : arrivals_) {
    if (arrival.MPI_TAG == farewell_tag) throw Abandoned{};
  }
  // Each neighbour that has sent is also receiving.
  check(MPI_Waitall(count, sends, MPI_STATUSES_IGNORE));
  ++traffic_.exchanges;
  traffic_.bytes_sent += (out - outgoing_.data()) * static_cast<long long>(sizeof(double));
}

void Team::run(void (*work)(const void*), const void* context) {
  std::exception_ptr own;
  try {
    work(context);
    meet();
    return;
  } catch (const Abandoned&) {  // NOLINT(bugprone-empty-catch): another rank has the cause
  } catch (...) {
    own = std::current_exception();
  }
  throw_alike(withdraw(own != nullptr), own);
}

/// Brings all ranks to one point with no message under way, and returns the lowest that threw.
int Team::withdraw(bool own_fault) {
  const int count = static_cast<int>(neighbours_.size());
  for (int k = 0; k < count; ++k)
    check(MPI_Isend(nullptr, 0, MPI_DOUBLE, neighbours_[k].rank, farewell_tag, comm_,
                    &requests_[2 * count + k]));
  if (culprit_ == healthy) {
    Record record{own_fault ? rank_ : following, {}};
    combine_all(record, {});
  }
  for (int k = 0; k < count; ++k) {
    while (arrivals_[k].MPI_TAG != farewell_tag) {
      check(MPI_Recv(incoming_.data(), max_width * neighbours_[k].received, MPI_DOUBLE, neighbours_[k].rank,
                     MPI_ANY_TAG, comm_, &arrivals_[k]));
    }
  }
  check(MPI_Waitall(3 * count, requests_.data(), MPI_STATUSES_IGNORE));
  neighbours_.clear();
  return std::exchange(culprit_, healthy);
}

void Team::throw_alike(int culprit, const std::exception_ptr& own) {
  const Fault mine = own ? fault_of(own) : Fault();
  Fault fault = mine;
  check(MPI_Bcast(&fault, sizeof fault, MPI_BYTE, culprit, comm_));
  const bool unanimous = !any(!own || std::string_view(mine.text) != fault.text);
  const std::string message = unanimous ? fault.text : fmt::format("on rank {}: {}", culprit, fault.text);
  if (fault.kind == Fault::input) throw InputError(message);
  if (fault.kind == Fault::device) throw DeviceError(message);
  throw RankError(message, culprit, own);
}

Seat seat_on_machine(Team& team) {
  MPI_Comm machine = MPI_COMM_NULL;
  Seat seat;
  check(MPI_Comm_split_type(team.meet(), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
  check(MPI_Comm_rank(machine, &seat.place));
  check(MPI_Comm_size(machine, &seat.ranks));
  check(MPI_Comm_free(&machine));
  return seat;
}

}  // namespace taut::mpi
