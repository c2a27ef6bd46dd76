#include "fovea/import.h"

#include <algorithm>
#include <set>

#include "base/fail.h"
#include "base/text.h"
#include "codecs/format.h"
#include "import/archive.h"
#include "import/public/sets.h"
#include "import/selection.h"
#include "import/trackers/exports.h"
#include "io/files.h"
#include "io/staged_folder.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> list_files(const fs::path& folder) {
  std::vector<fs::path> files;
  std::set<fs::path> visited = {fs::canonical(folder)};
  using Walk = fs::recursive_directory_iterator;
  for (Walk walk(folder, fs::directory_options::follow_directory_symlink); walk != Walk(); ++walk) {
    if (is_metadata(walk->path().filename()) ||
        (walk->is_directory() && !visited.insert(fs::canonical(*walk)).second)) {
      walk.disable_recursion_pending();
    } else if (walk->is_regular_file()) {
      files.push_back(*walk);
    }
  }
  std::ranges::sort(files);
  return files;
}

// Lists the files of folders and archives, each once.
class SourceCollector {
 public:
  explicit SourceCollector(fs::path scratch) : scratch_(std::move(scratch)) {}

  void add(const fs::path& source) {
    if (!fs::is_directory(source)) {
      read_file(source, 0);  // For its errors.
      if (is_archive(source)) {
        add_archive(source);
      } else {
        add_file(source, true);
      }
      return;
    }
    // Archives beside pictures have been unpacked already.
    const std::vector<fs::path> files = list_files(fs::absolute(source).lexically_normal());
    const bool packed = std::ranges::none_of(files, has_picture_extension);
    for (const fs::path& file : files) {
      if (packed && is_archive(file)) {
        add_archive(file);
      } else {
        add_file(file, false);
      }
    }
  }

  [[nodiscard]] const Sources& files() const { return files_; }

  // `text`, with the archives' own paths in place of the folders that they were unpacked into.
  [[nodiscard]] std::string restore_paths(std::string text) const {
    for (const auto& [folder, archive] : unpacked_) {
      for (auto at = text.find(folder); at != std::string::npos; at = text.find(folder)) {
        text.replace(at, folder.size(), archive);
      }
    }
    return text;
  }

 private:
  void add_file(const fs::path& file, bool named) {
    if (seen_.insert(fs::canonical(file)).second) files_.push_back({file, named});
  }

  // The folder has the archive's name, which some sets are recognised by.
  void add_archive(const fs::path& archive) {
    if (!seen_.insert(fs::canonical(archive)).second) return;
    const fs::path folder = scratch_ / std::to_string(unpacked_.size()) / archive.stem();
    unpacked_[folder] = archive;
    unpack(archive, folder);
    for (const fs::path& file : list_files(folder)) add_file(file, false);
  }

  fs::path scratch_;
  Sources files_;
  std::set<fs::path> seen_;
  std::map<std::string, std::string> unpacked_;
};

std::size_t count_fixations(const Study& study) {
  std::size_t count = 0;
  for (const Study::Picture& picture : study.pictures) count += picture.fixations.size();
  return count;
}

std::size_t count_observers(const Study& study) {
  std::set<int> observers;
  for (const Study::Picture& picture : study.pictures) {
    for (const Fixation& fixation : picture.fixations) observers.insert(fixation.observer);
  }
  return observers.size() - observers.count(-1);
}

ImportedSet finish(Study& study, const fs::path& below, const StagedFolder& out,
                   const ImportOptions& options) {
  const bool had_gaze =
      study.pictures.empty() || count_fixations(study) > 0 || !study.dropped.empty();
  select_fixations(study, options);
  if (had_gaze && count_fixations(study) == 0) {
    std::vector<std::string> reasons;
    reasons.reserve(study.dropped.size());
    for (const auto& [reason, count] : study.dropped)
      reasons.push_back(message(count, ' ', reason));
    fail(ErrorCode::invalid_argument, study.format, ": no fixation is left",
         reasons.empty() ? "" : " (" + comma_separated(reasons) + ")",
         ". Check the export, and any of ", option("screen"), ", ", option("placement"), " and ",
         option("shown_at"), ".");
  }
  const double sigma = choose_sigma(study, options);
  if (!options.name.empty()) study.name = options.name;
  if (study.name.empty()) study.name = canonical_folder(options.folder).filename();
  if (!study.split.empty()) study.name += '/' + study.split;

  std::vector<const Study::Picture*> pictures;
  pictures.reserve(study.pictures.size());
  for (const Study::Picture& picture : study.pictures) pictures.push_back(&picture);
  write_dataset(study, pictures, out.content() / below);
  return {.folder = below.empty() ? options.folder : options.folder / below,
          .format = study.format,
          .images = pictures.size(),
          .observers = count_observers(study),
          .fixations = count_fixations(study),
          .sigma_px = sigma,
          .dropped = study.dropped,
          .other_rows = study.other_rows,
          .notes = study.notes};
}

}  // namespace

Rectangle Rectangle::parse(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, ",", 4);
  if (n.empty()) fail_to_parse(text, "a rectangle. Give X,Y,W,H, as in 560,240,800,600");
  return {n[0], n[1], n[2], n[3]};
}

std::vector<ImportedSet> import_dataset(const std::vector<fs::path>& sources,
                                        const ImportOptions& options) {
  validate(options);
  const StagedFolder out(options.folder);
  SourceCollector gaze(out.scratch() / "gaze");
  SourceCollector images(out.scratch() / "images");
  const auto restore_paths = [&](const std::string& text) {
    return images.restore_paths(gaze.restore_paths(text));
  };
  try {
    for (const fs::path& source : sources) gaze.add(source);
    if (!options.images.empty()) images.add(options.images);
    const Sources& pictures = options.images.empty() ? gaze.files() : images.files();

    std::vector<Study> studies = read_public_set(gaze.files(), pictures);
    if (studies.empty()) {
      studies.push_back(read_recordings(gaze.files(), pictures, options));
    } else {
      refuse_options_for_exports(studies.front(), options);
    }
    std::vector<ImportedSet> sets;
    for (Study& study : studies) {
      for (std::string& note : study.notes) note = restore_paths(note);
      sets.push_back(finish(study, studies.size() > 1 ? study.split : "", out, options));
    }
    out.publish();
    return sets;
  } catch (const Error& error) {
    throw Error(error.code(), restore_paths(error.what()));
  }
}

}  // namespace fovea
