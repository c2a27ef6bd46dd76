#include "fovea/fetch.h"

#include <ranges>
#include <system_error>

#include "base/fail.h"
#include "base/text.h"
#include "import/archive.h"
#include "import/selection.h"
#include "io/files.h"
#include "io/json.h"
#include "io/staged_folder.h"
#include "net/digest.h"
#include "net/download.h"
#include "tables/text_file.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

std::string google_drive_url(const std::string& id) {
  return "https://drive.usercontent.google.com/download?id=" + id + "&export=download&confirm=t";
}

// `file` is not yet checked, so a member is unpacked alone, into a folder that is then deleted.
bool has_hash(const fs::path& file, const Download& download) {
  if (download.member.empty()) return file_md5_hex(file) == lower_case(download.md5);
  const Partial scratch(file.parent_path(), Partial::Kind::folder);
  const fs::path unpacked = scratch.path() / "member";
  make_folder(unpacked);
  try {
    unpack(file, unpacked, download.member);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::corrupt) throw;
    return false;
  }
  for (const auto& entry : fs::recursive_directory_iterator(unpacked)) {
    if (entry.is_regular_file()) return file_md5_hex(entry) == lower_case(download.md5);
  }
  return false;
}

void fetch_file(const fs::path& file, const Download& download, const FetchOptions& options) {
  if (fs::exists(file)) {
    if (has_hash(file, download)) return;
    fail(ErrorCode::corrupt, file, ": its MD5 is not ", download.md5,
         ". Delete it, or give it to `fovea data import` if you trust it.");
  }
  const fs::path partial = file.string() + ".part";
  const auto verify = [&](const fs::path& whole, const Headers&) {
    if (!has_hash(whole, download)) fail(ErrorCode::corrupt, "its MD5 is not ", download.md5);
  };
  const auto show = [&](std::uint64_t bytes, std::uint64_t total) {
    if (options.on_progress) options.on_progress(download.file, bytes, total);
  };
  try {
    fovea::download({download.url}, partial, {limits::kArchive, verify, show});
  } catch (const Error& error) {
    if (error.code() == ErrorCode::disk_full) throw;
    const bool resumable = fs::exists(partial) && !fs::is_empty(partial);
    std::error_code ignored;
    if (!resumable) fs::remove(partial, ignored);
    fs::remove(file.parent_path(), ignored);  // If it is empty.
    fail(error.code(), download.url, ": the download failed (", error.what(), "). ",
         resumable ? "Run again to resume it, or fetch" : "Fetch", " the file by hand, save it as ",
         file, " and run again.");
  }
  move_into_place(partial, file);
}

}  // namespace

// The hashes are those that pysaliency records, and those of the two NUS files as published.
Catalogue public_catalogue() {
  const std::string mit = "http://saliency.mit.edu/";
  const std::string omron = "http://saliencydetection.net/dut-omron/download/";
  const Download salicon_pictures = {"images.zip",
                                     google_drive_url("1g8j-hTT-51IG1UFwP0xTGhLdgIUCW5e5"),
                                     "eb2a1bb706633d1b31fc2e01422c5757"};
  return {
      {"cat2000", {{"trainSet.zip", mit + "trainSet.zip", "56ad5c77e6c8f72ed9ef2901628d6e48"}}},
      {"cat2000-test", {{"testSet.zip", mit + "testSet.zip", "903ec668df2e5a8470aef9d8654e7985"}}},
      {"dut-omron",
       {{"DUT-OMRON-image.zip", omron + "DUT-OMRON-image.zip", "a8951db9297afacf78bc0e5079103cf1"},
        {"DUT-OMRON-eye-fixations.zip", omron + "DUT-OMRON-eye-fixations.zip",
         "d9f4f83fcc78b1e5efb579ae9fb0edc2"}}},
      {"mit1003",
       {{"ALLSTIMULI.zip", "https://people.csail.mit.edu/tjudd/WherePeopleLook/ALLSTIMULI.zip",
         "0d7df8b954ecba69b6796e77b9afe4b6"},
        {"fixations.mat",
         "https://raw.githubusercontent.com/NUS-VIP/ksvd-saliency/32732fe/data/mit/eye/"
         "fixations.mat",
         "eaa584c02ae2305d1eaf338ca367b938"}}},
      {"mit300",
       {{"BenchmarkIMAGES.zip", mit + "BenchmarkIMAGES.zip", "03ed32bdf5e4289950cd28df89451260"}}},
      {"osie",
       {{"osie.zip",
         "https://github.com/NUS-VIP/predicting-human-gaze-beyond-pixels/archive/master.zip",
         "8efdf6fe66f38b6e70f854c7ff45aa70", "data/eye/fixations.mat"}}},
      {"salicon-2015",
       {salicon_pictures,
        {"fixations.zip", google_drive_url("1WVEiXba-I4GN33f0uUl4KhaN1rK7qzs6"),
         "9a22db9d718200fb90252e5010c004c4"}}},
      {"salicon-2017",
       {salicon_pictures,
        {"fixations.zip", google_drive_url("1P-jeZXCsjoKO79OhFUgnj6FGcyvmLDPj"),
         "462b70f4f9e8ea446ac628e46cea8d3d"}}},
      {"toronto",
       {{"eyetrackingdata.zip", "http://www-sop.inria.fr/members/Neil.Bruce/eyetrackingdata.zip",
         "38d5c02217060d4d2d1a4649cc632af1"}}}};
}

Catalogue read_catalogue(const fs::path& json_file) {
  try {
    Catalogue catalogue;
    const auto json = TextFile::read(json_file, limits::kSettings).json();
    for (const auto& [name, files] : json.get<std::map<std::string, nlohmann::json::array_t>>()) {
      for (const nlohmann::json& file : files) {
        catalogue[name].push_back(
            {file.at("file"), file.at("url"), file.at("md5"), file.value("member", "")});
      }
    }
    return catalogue;
  } catch (const nlohmann::json::exception& error) {
    fail(ErrorCode::corrupt, json_file, ": ", describe_json_error(error),
         R"(. It should be like {"set": [{"file": "a.zip", "url": "...", "md5": "..."}]}.)");
  }
}

std::vector<ImportedSet> fetch_dataset(const std::string& name, const Catalogue& catalogue,
                                       const FetchOptions& options) {
  if (!catalogue.contains(name)) {
    fail(ErrorCode::not_found, "there is no data set \"", name, "\" to fetch. Give one of ",
         comma_separated(std::views::keys(catalogue)), ".");
  }
  ImportOptions import = options.import;
  if (import.name.empty()) import.name = name;
  validate(import);
  require_new_folder(import.folder);

  const fs::path downloads = canonical_folder(import.folder).string() + ".download";
  sweep_partials(downloads);
  std::vector<fs::path> files;
  for (const Download& download : catalogue.at(name)) {
    if (download.file.empty() || download.file.contains('/') || is_metadata(download.file)) {
      fail(ErrorCode::invalid_argument, name, ": a download cannot be saved as \"", download.file,
           "\". Give a plain file name.");
    }
    fetch_file(files.emplace_back(downloads / download.file), download, options);
  }
  std::vector<ImportedSet> sets = import_dataset(files, import);
  std::error_code ignored;
  for (const fs::path& file : files) fs::remove(file, ignored);
  fs::remove(downloads, ignored);
  return sets;
}

}  // namespace fovea
