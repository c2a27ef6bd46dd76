#include "import/trackers/pictures.h"

#include <algorithm>
#include <tuple>

#include "core/fail.h"
#include "core/text.h"
#include "data/text_file.h"
#include "image/format.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// A dot in a name such as "draft 1.2" does not start an extension.
std::string stem_of(const fs::path& path) {
  return has_picture_extension(path) ? path.stem() : path.filename();
}

std::string key_of(const fs::path& path) { return lower_case(composed(stem_of(path))); }

int folders_in_common(fs::path a, fs::path b) {
  for (int count = 0;; ++count) {
    a = a.parent_path();
    b = b.parent_path();
    if (!a.has_filename() || lower_case(a.filename()) != lower_case(b.filename())) return count;
  }
}

}  // namespace

fs::path stimulus_path(std::string name) {
  if (name.find("://") != std::string::npos && name.ends_with(')')) {
    name = name.substr(0, name.rfind(" ("));
  }
  std::ranges::replace(name, '\\', '/');
  return name;
}

PictureIndex::PictureIndex(const Sources& files, const ImportOptions& options) {
  for (const SourceFile& file : files) {
    if (looks_like_picture(file.path)) by_stem_.emplace(key_of(file.path), file.path);
  }
  for (const auto& [name, file] : options.stimuli) {
    given_[name] = fs::exists(file) || options.images.empty() ? file : options.images / file;
    if (!fs::exists(given_[name]))
      fail(ErrorCode::not_found, file, ": no such file. Check --stimulus.");
  }
}

std::string PictureIndex::given_as(const std::string& stimulus) const {
  const fs::path path = stimulus_path(stimulus);
  for (const std::string& name :
       {stimulus, path.string(), path.filename().string(), stem_of(path)}) {
    if (given_.contains(name)) return name;
  }
  return {};
}

bool PictureIndex::knows(const std::string& stimulus) const {
  return !given_as(stimulus).empty() || by_stem_.contains(key_of(stimulus_path(stimulus)));
}

fs::path PictureIndex::search(const std::string& stimulus) const {
  const fs::path wanted = stimulus_path(stimulus);
  std::map<std::tuple<int, bool, bool>, std::vector<fs::path>> by_fit;
  for (auto [entry, end] = by_stem_.equal_range(key_of(wanted)); entry != end; ++entry) {
    const fs::path& file = entry->second;
    by_fit[{folders_in_common(wanted, file),
            lower_case(wanted.filename()) == lower_case(file.filename()),
            stem_of(wanted) == stem_of(file)}]
        .push_back(file);
  }
  if (by_fit.empty()) return {};
  const std::vector<fs::path>& best = by_fit.rbegin()->second;
  if (best.size() > 1) {
    fail(ErrorCode::invalid_argument, "the stimulus \"", stimulus, "\" could be any of ",
         comma_separated(best), ". Choose one with --stimulus NAME=FILE.");
  }
  return best.front();
}

fs::path PictureIndex::only_picture() const {
  return by_stem_.size() == 1 ? by_stem_.begin()->second : fs::path();
}

}  // namespace fovea
