#pragma once

#include "train/core/process_group.h"

namespace fovea {

// The processes that mpirun or srun started, or else this one alone. Call it once.
Team join_mpi_team();

// After all went well. A process that ends without it makes the launcher stop the others.
void leave_mpi_team();

}  // namespace fovea
