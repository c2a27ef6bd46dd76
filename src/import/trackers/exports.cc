#include "import/trackers/exports.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/fail.h"
#include "core/text.h"
#include "data/description.h"
#include "image/format.h"
#include "import/trackers/matching.h"
#include "import/trackers/placement.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

Recording read_export(const fs::path& file, const PictureIndex& index,
                      const ImportOptions& options) {
  const std::string extension = lower_case(file.extension());
  if (extension == ".edf") {
    fail(ErrorCode::unsupported_format, file,
         ": is EyeLink's binary file. Convert it with edf2asc.");
  }
  if (extension == ".mat") {
    fail(ErrorCode::unsupported_format, file,
         ": is of no public set that fovea knows. Give the set's ",
         "whole folder or archives, or save the fixations as a table.");
  }
  return read_recording({TextFile::read(file), &index, &options});
}

// A folder holds other tables too, which are passed over. A file that the user named is not.
std::vector<ReadExport> read_exports(const Sources& files, const PictureIndex& index,
                                     const ImportOptions& options, Study& study) {
  constexpr auto kExtensions =
      std::to_array<std::string_view>({".asc", ".csv", ".tsv", ".txt", ".xls", ".xlsx"});
  std::vector<ReadExport> exports;
  for (const auto& [path, named] : files) {
    const bool may_be_export = std::ranges::count(kExtensions, lower_case(path.extension())) > 0;
    if (named ? has_picture_extension(path) : !may_be_export) continue;
    try {
      exports.push_back({path, read_export(path, index, options)});
    } catch (const Error& error) {
      if (named || error.code() != ErrorCode::unsupported_format) throw;
      study.notes.push_back(message("passed over ", error.what()));
    }
  }
  if (exports.empty()) {
    fail(ErrorCode::not_found, "no public data set or eye tracker's export was found",
         study.notes.empty() ? ". Give all of a set's archives or folders, or the exported files."
                             : ": " + study.notes.front());
  }
  return exports;
}

// An observer that an export does not name is called by its path, less what all the exports share.
void name_observers_by_path(std::vector<ReadExport>& exports) {
  std::vector<fs::path> paths;
  for (const ReadExport& source : exports) {
    const fs::path& own = source.recording.observer_path;
    paths.push_back(fs::absolute(own.empty() ? fs::path(source.file).replace_extension() : own)
                        .lexically_normal());
  }
  fs::path shared = paths.front().parent_path();
  for (const fs::path& path : paths) {
    while (*path.parent_path().lexically_relative(shared).begin() == "..")
      shared = shared.parent_path();
  }
  for (std::size_t i = 0; i < paths.size(); ++i)
    exports[i].observer = paths[i].lexically_relative(shared);
}

}  // namespace

Study read_recordings(const Sources& files, const Sources& pictures, const ImportOptions& options) {
  Study study;
  const PictureIndex index(pictures, options);
  std::vector<ReadExport> exports = read_exports(files, index, options, study);
  for (const std::string& note : match_pictures(exports, index, options)) study.note(note);

  // One plain table that names no observer may hold any number of them.
  const bool is_one_table = exports.size() == 1 && exports.front().recording.is_plain_table;
  if (!is_one_table) name_observers_by_path(exports);
  place_on_pictures(exports, options, study);

  std::set<std::string> formats;
  for (const ReadExport& source : exports) {
    formats.insert(source.recording.format);
    for (const auto& [kind, count] : source.recording.other_rows) study.other_rows[kind] += count;
    for (const std::string& note : source.recording.notes) study.note(note);
  }
  study.format = comma_separated(formats);
  if (study.other_rows.contains("of the other eye") && !options.eye) {
    study.notes.emplace_back("of two eyes, the left is used by default. --eye changes that.");
  }
  if (const fs::path file = exports.front().file.parent_path() / "dataset.json";
      is_one_table && fs::exists(file)) {
    study.sigma_px = read_description(file).sigma_px;
  }
  return study;
}

}  // namespace fovea
