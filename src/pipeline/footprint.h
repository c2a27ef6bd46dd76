#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>

#include "base/budget.h"
#include "fovea/batch.h"

// What one picture's work may cost.
namespace fovea {

struct Footprint {
  std::uint64_t bytes = 0;  // About the most memory that it takes.
  double seconds = 0;       // After this long, it is taken to hang.
};

// On its way to these outputs, and to the files of its crops if `with_crops`.
Footprint footprint(const Predictor& predictor, const Image& image, const Questions& questions,
                    const std::set<Output>& outputs, bool with_crops);
Footprint footprint(const Image& image, Size wanted);  // Of decoding alone.

// Waits for room in the budget, and holds it. In a worker process, the deadline runs from then on.
class Reservation {
 public:
  Reservation(MemoryBudget& budget, Footprint footprint, const std::string& picture);

 private:
  std::optional<MemoryBudget::Share> share_;
};

}  // namespace fovea
