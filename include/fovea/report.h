// Results for people to read. Names stay text in each format.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "fovea/batch.h"
#include "fovea/evaluate.h"

namespace FOVEA_API fovea {

enum class TableFormat : std::uint8_t { text, markdown, latex };

TableFormat parse_table_format(std::string_view name);  // Throws Error for an unknown name.

// The means with their intervals, and the paired tests.
std::string score_table(const Evaluation& evaluation, TableFormat format);

// A sentence for each model that was trained on some of the pictures, or may have been, and one for
// those that were left out. The tables' captions have them too.
std::vector<std::string> seen_warnings(const Evaluation& evaluation);

// A row for each picture and each candidate, the centre, the ceiling and the background.
std::string scores_csv(const Evaluation& evaluation);

// One page that needs no other file: the tables, any ROC curves, and each candidate's best and
// worst pictures beside their recorded gaze. Give the candidates and the data that were evaluated.
std::string html_report(const Evaluation& evaluation, const std::vector<Candidate>& candidates,
                        const Dataset& data);

// The regions of pictures that have some, as plain text. Those of one name stand side by side.
std::string regions_table(const std::vector<BatchItem>& drafts);

// The same as one page that needs no other file, with each draft's `figure`.
std::string regions_report(const std::vector<BatchItem>& drafts);

}  // namespace FOVEA_API fovea
