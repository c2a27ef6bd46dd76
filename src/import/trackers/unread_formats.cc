#include "import/trackers/unread_formats.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "base/text.h"
#include "import/archive.h"
#include "io/files.h"
#include "tables/table.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

constexpr const char* kAsTable = "Save its fixations as a table, with a row for each.";
constexpr std::size_t kHeadBytes = 1 << 20;

[[noreturn]] void refuse(const fs::path& file, std::string_view kind, std::string_view remedy) {
  fail(ErrorCode::unsupported_format, file, ": is ", kind, ". ", remedy);
}

bool is_webgazer(std::string_view head) {
  return head.substr(0, kHeadBytes).contains("webgazer_data");
}

}  // namespace

void refuse_unread_layout(const Sources& files) {
  for (const SourceFile& file : files) {
    const std::string name = file.path.filename();
    if (name.contains("_recording-eye") && name.contains("_physio"))
      refuse(file.path, "BIDS eye tracking, which fovea does not read yet", kAsTable);
  }
}

void refuse_unread_binary(const fs::path& file) {
  const std::string extension = lower_case(file.extension());
  if (extension == ".edf") refuse(file, "EyeLink's binary file", "Convert it with edf2asc.");
  if (extension == ".mat") {
    refuse(file, "of no public set that fovea knows",
           "Give the set's whole folder or archives, or save the fixations as a table.");
  }
  const std::string head = read_file(file, 4);
  if (head.starts_with("\x1F\x8B"))
    refuse(file, "compressed with gzip, which fovea does not read yet", "Unpack it with gunzip.");
  if (head == "PK\3\4" || head == "\xD0\xCF\x11\xE0")
    refuse(file, "an Excel workbook (XLSX or XLS), which fovea does not read yet",
           "Save it as \"CSV UTF-8\".");
}

void refuse_unread_text(const TextFile& file) {
  if (is_webgazer(file.content))
    refuse(file.path, "jsPsych's raw WebGazer samples, and fovea does not detect fixations yet",
           kAsTable);
  if (Table::find(file, {"EventSource"}) &&
      (Table::find(file, {"StimulusName"}) || Table::find(file, {"SourceStimuliName"}))) {
    refuse(file.path,
           "an iMotions export with a row for each sample, which fovea does not read yet",
           kAsTable);
  }
}

bool may_be_export(const fs::path& file) {
  constexpr auto kExtensions =
      std::to_array<std::string_view>({".asc", ".csv", ".tsv", ".txt", ".xls", ".xlsx"});
  const std::string extension = lower_case(file.extension());
  if (extension == ".json") return is_webgazer(read_file(file, kHeadBytes));
  if (extension == ".gz")
    return !is_archive(file) && !fs::exists(fs::path(file).replace_extension());
  if (extension == ".edf") return !fs::exists(fs::path(file).replace_extension(".asc"));
  return std::ranges::contains(kExtensions, extension);
}

}  // namespace fovea
