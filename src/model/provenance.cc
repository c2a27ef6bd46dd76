#include "model/provenance.h"

#include "base/fail.h"

namespace fovea {

std::string Provenance::describe_data() const {
  if (data.empty()) return {};
  std::vector<std::string> with_gaze;
  std::vector<std::string> without;
  for (const DataSet& set : data) {
    std::vector<std::string>& names = set.gaze ? with_gaze : without;
    names.push_back(set.name);
  }
  std::string text = "Learned from " + comma_separated(with_gaze);
  if (!teacher.empty()) {
    text += message("; and from those pictures", without.empty() ? "" : " and ",
                    comma_separated(without), ", model-labelled by ", teacher);
  }
  return text + '.';
}

}  // namespace fovea
