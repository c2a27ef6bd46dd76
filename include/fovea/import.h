// Converts public data sets and eye trackers' exports to fovea's layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include <string_view>
#include "fovea/raster.h"

namespace FOVEA_API fovea {

// How a picture was shown on the screen.
enum class Placement : std::uint8_t {
  fit,      // As large as fits, and centred.
  stretch,  // Over the whole screen.
  centre,   // At its own size, and centred.
};

// Where a picture lay, in an export's coordinates. A side is negative if its axis ran backwards.
struct Rectangle {
  double left = 0;
  double top = 0;
  double width = 0;
  double height = 0;

  static Rectangle parse(std::string_view text);  // "X,Y,W,H". Throws Error.
};

enum class Eye : std::uint8_t { left, right };

// docs/data.md says more of each.
struct ImportOptions {
  std::filesystem::path folder;  // The data set to make. It does not exist yet, or is empty.
  std::string name = {};         // Empty for the public set's name, or else the folder's.

  std::filesystem::path images = {};  // A folder to search for the pictures.
  // A stimulus's picture, by its name in the export. An unnamed one goes by the export's file name.
  std::map<std::string, std::filesystem::path> stimuli = {};
  bool skip_unmatched = false;  // Drop any fixations with no picture, where that would be an error.
  // The column for image, x, y, observer, trial, onset_ms, time_ms or duration_ms. Naming x and y
  // makes any file a plain table.
  std::map<std::string, std::string> columns = {};
  std::string encoding = {};  // Of exports with no BOM, by its iconv name. Empty for UTF-8.

  // For exports in the screen's coordinates that do not say where the picture was.
  std::optional<Size> screen = {};
  std::optional<Placement> placement = {};  // Needed unless the pictures have the screen's size.
  std::optional<Rectangle> shown_at = {};   // In place of `placement`.

  std::optional<Eye> eye = {};  // Of two. Nothing for the left.
  bool drop_first = false;      // Each trial's first fixation.
  std::optional<double> first_seconds = {};
  std::set<std::string> excluded_observers = {};

  // The blur: in the picture's pixels, or one degree in the screen's. At most one of them.
  std::optional<double> sigma_px = {};
  std::optional<double> pixels_per_degree = {};
};

// How many, for each reason.
using Tally = std::map<std::string, std::size_t>;

struct ImportedSet {
  std::filesystem::path folder;
  std::string format;
  std::size_t images = 0;
  std::size_t observers = 0;
  std::size_t fixations = 0;
  double sigma_px = 0;
  Tally dropped = {};                   // Fixations.
  Tally other_rows = {};                // Rows that gave no fixation of their own.
  std::vector<std::string> notes = {};  // Defaults that were used, and files that were skipped.
};

// Recognises a public data set or an eye tracker's exports, given as files, folders or archives,
// and writes them in fovea's layout. A set with several splits gives a folder for each. Throws
// Error, and then leaves nothing behind.
std::vector<ImportedSet> import_dataset(const std::vector<std::filesystem::path>& sources,
                                        const ImportOptions& options);

}  // namespace FOVEA_API fovea
