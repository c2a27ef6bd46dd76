// Estimates of one picture's memory and time, for admission control.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "fovea/batch.h"
#include "fovea/budget.h"

namespace FOVEA_API fovea {

struct Footprint {
  std::uint64_t bytes = 0;  // About the most memory that it takes.
  double seconds = 0;       // After this long, it is taken to hang.
};

// On its way to these outputs, and to the files of its crops if `with_crops`.
Footprint estimate_footprint(const Predictor& predictor, const Image& image,
                             const Questions& questions, const std::set<Output>& outputs,
                             bool with_crops);
Footprint estimate_footprint(const Image& image, Size wanted);  // Of decoding alone.

// Waits for room in the budget, and holds it. In a worker process, the deadline runs from then on.
class Admission {
 public:
  Admission(MemoryBudget& budget, Footprint footprint, const std::string& picture);

 private:
  std::optional<MemoryBudget::Reservation> reservation_;
};

}  // namespace FOVEA_API fovea
