// A ProcessGroup over MPI, for data-parallel training.
#pragma once

#include "train/core/process_group.h"

namespace fovea {

// The processes that mpirun or srun started, or else this one alone. Call it once.
ProcessGroup join_mpi_group();

// After all went well. A process that ends without it makes the launcher stop the others.
void leave_mpi_group();

}  // namespace fovea
