#include "import/trackers/exports.h"

#include <algorithm>
#include <ranges>
#include <set>

#include "base/fail.h"
#include "codecs/format.h"
#include "dataset/description.h"
#include "import/trackers/matching.h"
#include "import/trackers/placement.h"
#include "import/trackers/trials.h"
#include "import/trackers/unread_formats.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

Recording read_export(const fs::path& file, const PictureIndex& index,
                      const ImportOptions& options) {
  refuse_unread_binary(file);
  Recording recording = read_recording(
      {TextFile::read(file, limits::kTable, export_encoding(options)), &index, &options});
  arrange_trials(recording);
  return recording;
}

// A folder holds other tables too, which are skipped. A file that the user named is not.
std::vector<ReadExport> read_exports(const Sources& files, const PictureIndex& index,
                                     const ImportOptions& options, Study& study) {
  refuse_unread_layout(files);
  std::vector<ReadExport> exports;
  for (const auto& [path, named] : files) {
    if (named ? has_picture_extension(path) : !may_be_export(path)) continue;
    try {
      exports.push_back({path, read_export(path, index, options)});
    } catch (const Error& error) {
      if (named || error.code() != ErrorCode::unsupported_format) throw;
      study.notes.push_back(message("skipped ", error.what()));
    }
  }
  if (exports.empty()) {
    fail(ErrorCode::not_found, "no public data set or eye tracker's export was found",
         study.notes.empty() ? ". Give all of a set's archives or folders, or the exported files."
                             : ": " + comma_separated(study.notes | std::views::take(3)));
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

// An export with only the other eye gives that, but some export must have the one that was asked
// for.
void require_eye(const std::vector<ReadExport>& exports, Eye eye) {
  const auto has_it = [&](const ReadExport& source) {
    return source.recording.eyes.contains(eye == Eye::left ? 'L' : 'R');
  };
  if (std::ranges::any_of(exports, has_it)) return;
  fail(ErrorCode::invalid_argument, exports.front().file, ": has no fixations of the ",
       eye == Eye::left ? "left" : "right", " eye alone. Leave out ", option("eye"), ".");
}

}  // namespace

Study read_recordings(const Sources& files, const Sources& pictures, const ImportOptions& options) {
  Study study;
  const PictureIndex index(pictures, options);
  std::vector<ReadExport> exports = read_exports(files, index, options, study);
  if (options.eye) require_eye(exports, *options.eye);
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
    study.notes.emplace_back(
        message("of two eyes, the left is used by default. ", option("eye"), " changes that."));
  }
  if (const fs::path file = exports.front().file.parent_path() / "dataset.json";
      is_one_table && fs::exists(file)) {
    study.sigma_px = read_description(file).sigma_px;
  }
  return study;
}

}  // namespace fovea
