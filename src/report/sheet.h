// What the tables say, whatever their format.
#pragma once

#include <string>
#include <vector>

#include "fovea/evaluate.h"

namespace fovea {

struct Cell {
  std::string value;        // Empty where there is none.
  std::string detail = {};  // An interval.
};

// The first row is the header, and the first cell of each row is its label.
struct Sheet {
  std::string caption;
  std::vector<std::vector<Cell>> rows;

  [[nodiscard]] Sheet transposed() const;
};

// A terminal is narrow and the metrics are many, so here the rows run down.
std::string format_text(const Sheet& sheet);

// The scores, and the paired tests if there are any. Metrics run across.
std::vector<Sheet> make_sheets(const Evaluation& evaluation);

// Whether any row can say which pictures it has seen.
bool scores_a_model(const Evaluation& evaluation);

// The candidates, and then whichever of the centre, the ceiling and the background there are.
std::vector<const Result*> list_rows(const Evaluation& evaluation);

}  // namespace fovea
