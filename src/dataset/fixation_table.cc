#include "dataset/fixation_table.h"

#include "base/fail.h"

namespace fovea {

FixationTable::FixationTable(const Dataset& data)
    : file_(TextFile::read(data.folder / "fixations.csv")),
      table_(Table::open(file_, {"image", "x", "y"})),
      image_(table_.require({"image"})),
      x_(table_.require({"x"})),
      y_(table_.require({"y"})),
      observer_(table_.column(kObserverColumns)) {
  for (std::size_t i = 0; i < data.stimuli.size(); ++i) {
    const std::string name = data.stimuli[i].image.filename();
    places_[name] = i;
    places_.emplace(composed(name), i);
  }
}

std::size_t FixationTable::stimulus() const {
  const std::string_view name = table_.text(image_);
  auto found = places_.find(name);
  if (found == places_.end()) found = places_.find(composed(std::string(name)));
  if (found != places_.end()) return found->second;
  fail(ErrorCode::not_found, table_.place(), ": there is no picture \"", name, "\" in ",
       file_.path.parent_path() / "images", ". Give the file's name, with its extension.",
       encoding_remedy(name));
}

}  // namespace fovea
