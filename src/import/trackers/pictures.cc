#include "import/trackers/pictures.h"

#include <algorithm>
#include <tuple>

#include "base/fail.h"
#include "base/text.h"
#include "codecs/format.h"
#include "tables/text_file.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// A dot in a name such as "draft 1.2" does not start an extension.
std::string picture_stem(const fs::path& path) {
  return has_picture_extension(path) ? path.stem() : path.filename();
}

std::string match_key(const fs::path& path) {
  return lower_case(normalise_unicode(picture_stem(path)));
}

int folders_in_common(fs::path a, fs::path b) {
  for (int count = 0;; ++count) {
    a = a.parent_path();
    b = b.parent_path();
    if (!a.has_filename() || lower_case(a.filename()) != lower_case(b.filename())) return count;
  }
}

// Its letters, and its numbers without leading zeros.
std::string fuzzy_key(const std::string& key) {
  const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
  std::string skeleton;
  bool is_in_number = false;
  for (std::size_t i = 0; i < key.size(); ++i) {
    const bool is_padding = key[i] == '0' && !is_in_number && is_digit(key[i + 1]);
    is_in_number = is_digit(key[i]) && !is_padding;
    // Bytes beyond ASCII count too, for names in other scripts.
    if (is_in_number || (key[i] >= 'a' && key[i] <= 'z') ||
        static_cast<unsigned char>(key[i]) >= 0x80)
      skeleton += key[i];
  }
  return skeleton;
}

// One has the other within it, or they differ only within a short stretch.
bool are_nearly_alike(std::string_view a, std::string_view b) {
  if (a.size() < b.size()) std::swap(a, b);
  constexpr std::size_t kShortest = 4;
  if (b.size() < kShortest) return a == b && !a.empty();
  if (a.contains(b)) return true;
  const std::size_t start = std::ranges::mismatch(b, a).in1 - b.begin();
  const std::size_t end = std::mismatch(b.rbegin(), b.rend(), a.rbegin()).first - b.rbegin();
  return a.size() <= start + end + (b.size() > kShortest ? 2 : 1);
}

}  // namespace

fs::path stimulus_path(std::string name) {
  if (name.contains("://") && name.ends_with(')')) {
    name = name.substr(0, name.rfind(" ("));
  }
  std::ranges::replace(name, '\\', '/');
  return name;
}

PictureIndex::PictureIndex(const Sources& files, const ImportOptions& options) {
  for (const SourceFile& file : files) {
    if (looks_like_picture(file.path)) by_stem_.emplace(match_key(file.path), file.path);
  }
  for (const auto& [name, file] : options.stimuli) {
    given_[name] = fs::exists(file) || options.images.empty() ? file : options.images / file;
    if (!fs::exists(given_[name]))
      fail(ErrorCode::not_found, file, ": no such file. Check ", option("stimuli"), ".");
  }
}

std::string PictureIndex::given_as(const std::string& stimulus) const {
  const fs::path path = stimulus_path(stimulus);
  for (const std::string& name :
       {stimulus, path.string(), path.filename().string(), picture_stem(path)}) {
    if (given_.contains(name)) return name;
  }
  return {};
}

bool PictureIndex::knows(const std::string& stimulus) const {
  return !given_as(stimulus).empty() || by_stem_.contains(match_key(stimulus_path(stimulus)));
}

fs::path PictureIndex::search(const std::string& stimulus) const {
  const fs::path wanted = stimulus_path(stimulus);
  std::map<std::tuple<int, bool, bool>, std::vector<fs::path>> by_fit;
  for (auto [entry, end] = by_stem_.equal_range(match_key(wanted)); entry != end; ++entry) {
    const fs::path& file = entry->second;
    by_fit[{folders_in_common(wanted, file),
            lower_case(wanted.filename()) == lower_case(file.filename()),
            picture_stem(wanted) == picture_stem(file)}]
        .push_back(file);
  }
  if (by_fit.empty()) return {};
  const std::vector<fs::path>& best = by_fit.rbegin()->second;
  if (best.size() > 1) {
    fail(ErrorCode::invalid_argument, "the stimulus \"", stimulus, "\" could be any of ",
         comma_separated(best), ". Choose one with ", option("stimuli"), " NAME=FILE.");
  }
  return best.front();
}

std::optional<std::pair<std::string, fs::path>> PictureIndex::find_near_match(
    const std::set<std::string>& stimuli, const std::set<fs::path>& used) const {
  std::map<std::string, fs::path> unused;
  for (const auto& [key, file] : by_stem_) {
    if (!used.contains(file)) unused.emplace(fuzzy_key(key), file);
  }
  for (const std::string& stimulus : stimuli) {
    const std::string own = fuzzy_key(match_key(stimulus_path(stimulus)));
    for (const auto& [skeleton, file] : unused) {
      if (are_nearly_alike(own, skeleton)) return {{stimulus, file}};
    }
  }
  return std::nullopt;
}

fs::path PictureIndex::only_picture() const {
  return by_stem_.size() == 1 ? by_stem_.begin()->second : fs::path();
}

}  // namespace fovea
