#include "import/trackers/matching.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/fail.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

std::string pictures_remedy() {
  return message("Give the pictures' folder with ", option("images"), " DIR, or each file with ",
                 option("stimuli"), " NAME=FILE.");
}

std::string quote_names(const std::set<std::string>& names) {
  constexpr std::size_t kMost = 12;
  std::vector<std::string> quoted;
  for (const std::string& name : names | std::views::take(kMost))
    quoted.push_back('"' + name + '"');
  return comma_separated(quoted) +
         (names.size() > kMost ? message(" and ", names.size() - kMost, " more") : "");
}

// What --stimulus calls it.
std::string label(const ReadExport& source, const std::string& stimulus) {
  return stimulus.empty() ? source.file.filename().string() : stimulus;
}

class Matcher {
 public:
  Matcher(const PictureIndex& index, const std::set<std::string>& stimuli)
      : index_(&index), alone_(stimuli.size() == 1) {
    for (const std::string& stimulus : stimuli)
      folders_.insert(stimulus_path(stimulus).parent_path().filename());
  }

  fs::path picture_for(const ReadExport& source, const std::string& stimulus) {
    std::string given = index_->given_as(label(source, stimulus));
    if (given.empty() && stimulus.empty()) given = index_->given_as(source.file.stem());
    const bool is_sole = alone_ && index_->given().size() == 1 &&
                         (stimulus.empty() || index_->given().begin()->first.empty());
    if (is_sole || !given.empty()) {
      const auto& [name, file] = is_sole ? *index_->given().begin() : *index_->given().find(given);
      used_.insert(name);
      return file;
    }
    if (!source.recording.picture.empty()) return source.recording.picture;
    if (fs::path found = stimulus.empty() ? fs::path() : index_->search(stimulus); !found.empty()) {
      require_unambiguous(stimulus, found);
      return found;
    }
    // A plain table that names a file means that file.
    const bool any_will_do = alone_ && (stimulus.empty() || !source.recording.is_plain_table ||
                                        !stimulus_path(stimulus).has_extension());
    if (!any_will_do || index_->only_picture().empty()) return {};
    notes_.push_back(message("the one stimulus was taken to be the only picture, ",
                             index_->only_picture().filename(), "."));
    return index_->only_picture();
  }

  [[nodiscard]] const std::set<std::string>& used() const { return used_; }
  [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

 private:
  // a/1.jpg and b/1.jpg are two pictures, though only one 1.jpg was found.
  void require_unambiguous(const std::string& stimulus, const fs::path& picture) {
    const fs::path folder = stimulus_path(stimulus).parent_path().filename();
    if (folder.empty()) return;
    if (const fs::path own = picture.parent_path().filename();
        own != folder && folders_.contains(own)) {
      fail(ErrorCode::invalid_argument, "the stimulus \"", stimulus, "\" fits only ", picture,
           ", which is in other stimuli's folder. Give its file with ", option("stimuli"),
           " NAME=FILE.");
    }
    const std::string& rival = claims_.emplace(picture, stimulus).first->second;
    if (stimulus_path(rival).parent_path().filename() == folder) return;
    fail(ErrorCode::invalid_argument, "the stimuli \"", rival, "\" and \"", stimulus,
         "\" both fit ", picture, ". Give each its file with ", option("stimuli"), " NAME=FILE.");
  }

  const PictureIndex* index_;
  bool alone_;
  std::set<fs::path> folders_;  // Those that the stimuli name.
  std::set<std::string> used_;
  std::map<fs::path, std::string> claims_;
  std::vector<std::string> notes_;
};

void require_all_rows_matched(const ReadExport& source) {
  for (const RawFixation& fixation : source.recording.fixations) {
    if (!fixation.drop_reason.empty() || !source.pictures.at(fixation.stimulus).empty()) continue;
    if (fixation.stimulus.empty()) {
      fail(ErrorCode::not_found, source.file, ": no column names the picture. Name it with ",
           option("columns"), " ", "image=NAME, or give the one picture with ", option("stimuli"),
           " FILE.");
    }
    fail(ErrorCode::not_found, source.file, ':', fixation.line, ": there is no picture \"",
         fixation.stimulus, "\". ", pictures_remedy(), " ", option("skip_unmatched"),
         " drops such rows.");
  }
}

void require_most_matched(const std::vector<ReadExport>& exports, const std::string& lack) {
  std::size_t all = 0;
  std::size_t unmatched = 0;
  for (const ReadExport& source : exports) {
    for (const RawFixation& fixation : source.recording.fixations) {
      if (!fixation.drop_reason.empty()) continue;
      ++all;
      unmatched += source.pictures.at(fixation.stimulus).empty() ? 1 : 0;
    }
  }
  if (2 * unmatched <= all) return;
  fail(ErrorCode::not_found, lack, " They hold ", unmatched, " of the ", all,
       " fixations. To drop those, add ", option("skip_unmatched"), ".");
}

void require_no_near_match(const std::vector<ReadExport>& exports,
                           const std::set<std::string>& unmatched, const PictureIndex& index) {
  std::set<fs::path> used;
  for (const ReadExport& source : exports) {
    for (const fs::path& picture : std::views::values(source.pictures)) used.insert(picture);
  }
  const auto found = index.find_near_match(unmatched, used);
  if (!found) return;
  const auto& [stimulus, picture] = *found;
  fail(ErrorCode::not_found, "the stimulus \"", stimulus, "\" has no picture, and ", picture,
       ", which has no gaze, is named almost alike. If they belong together, rename the file or "
       "give ",
       option("stimuli"), " NAME=FILE. If not, add ", option("skip_unmatched"), ".");
}

}  // namespace

std::vector<std::string> match_pictures(std::vector<ReadExport>& exports, const PictureIndex& index,
                                        const ImportOptions& options) {
  std::set<std::string> stimuli;
  for (ReadExport& source : exports) {
    for (const RawFixation& fixation : source.recording.fixations) {
      if (fixation.drop_reason.empty()) source.pictures[*stimuli.insert(fixation.stimulus).first];
    }
  }
  if (stimuli.empty()) return {};
  Matcher matcher(index, stimuli);
  std::set<std::string> labels;
  std::set<std::string> unmatched;
  for (ReadExport& source : exports) {
    for (auto& [stimulus, picture] : source.pictures) {
      picture = matcher.picture_for(source, stimulus);
      labels.insert(label(source, stimulus));
      if (picture.empty()) unmatched.insert(label(source, stimulus));
    }
  }
  for (const std::string& name : std::views::keys(index.given())) {
    if (matcher.used().contains(name)) continue;
    fail(ErrorCode::invalid_argument, option("stimuli"), ": there is no stimulus \"", name,
         "\". Give NAME=FILE, where NAME is one of ", quote_names(labels), ".");
  }
  for (const ReadExport& source : exports) {
    if (source.recording.is_plain_table && !options.skip_unmatched)
      require_all_rows_matched(source);
  }
  if (unmatched.empty()) return matcher.notes();
  const std::string lack =
      message("no picture was found for ", quote_names(unmatched), ". ", pictures_remedy(),
              stimuli.contains("") ? message(" If a column or a trial variable names them, give ",
                                             option("columns"), " image=NAME.")
                                   : "");
  if (unmatched.size() == labels.size()) throw Error(ErrorCode::not_found, lack);
  if (!options.skip_unmatched) {
    require_most_matched(exports, lack);
    require_no_near_match(exports, unmatched, index);
  }
  return {lack};
}

}  // namespace fovea
