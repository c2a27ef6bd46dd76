#include "train/mpi.h"

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>

#include "base/fail.h"

namespace fovea {
namespace {

// MPI counts in ints. Its default handler ends the job on any error.
template <typename T>
void in_chunks(std::span<T> values, const std::function<void(T*, int)>& call) {
  constexpr std::size_t kMost = std::size_t{1} << 24U;
  for (std::size_t first = 0; first < values.size(); first += kMost) {
    call(&values[first], static_cast<int>(std::min(kMost, values.size() - first)));
  }
}

void sum(std::span<float> values) {
  in_chunks<float>(values, [](float* part, int count) {
    MPI_Allreduce(MPI_IN_PLACE, part, count, MPI_FLOAT, MPI_SUM, MPI_COMM_WORLD);
  });
}

void broadcast(std::string& bytes) {
  std::uint64_t length = bytes.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, 0, MPI_COMM_WORLD);
  bytes.resize(length);
  in_chunks<char>(
      bytes, [](char* part, int count) { MPI_Bcast(part, count, MPI_CHAR, 0, MPI_COMM_WORLD); });
}

int number_in(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? 0 : static_cast<int>(std::strtol(value, nullptr, 10));
}

// Without PMIx, MPI would make each task a world of its own, and all would write the same files. A
// batch script has SLURM_NTASKS too, though it is one process, so that variable tells nothing.
void refuse_other_launchers() {
  if (number_in("SLURM_STEP_NUM_TASKS") <= 1 && number_in("SLURM_PROCID") == 0 &&
      number_in("PMI_SIZE") <= 1) {
    return;
  }
  fail(
      ErrorCode::invalid_argument,
      "this is one of several tasks that were started without PMIx, so they cannot train together. "
      "Use `srun --mpi=pmix`, or Open MPI's mpirun. For separate runs, start each with `srun -n "
      "1`.");
}

}  // namespace

ProcessGroup join_mpi_group() {
  // Launchers set this. Without one, starting MPI would only cost time and open sockets.
  if (std::getenv("PMIX_RANK") == nullptr) {
    refuse_other_launchers();
    return {};
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  ProcessGroup group{.all_reduce = sum, .broadcast = broadcast};
  MPI_Comm_rank(MPI_COMM_WORLD, &group.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &group.size);
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, group.rank, MPI_INFO_NULL, &machine);
  MPI_Comm_rank(machine, &group.local_rank);
  MPI_Comm_size(machine, &group.local_size);
  MPI_Comm_free(&machine);
  return group;
}

void leave_mpi_group() {
  int joined = 0;
  MPI_Initialized(&joined);
  if (joined != 0) MPI_Finalize();
}

}  // namespace fovea
