// SALICON: the JSON of 2015, the MAT files of 2015 and 2017, or the maps of 2017.

#include <cstdint>
#include <fstream>
#include <ranges>

#include "base/fail.h"
#include "import/public/mat_file.h"
#include "import/public/sets.h"
#include "io/files.h"
#include "io/json.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;

// A study for each split, which a picture's name gives: COCO_val2014_000000000133.
class Splits {
 public:
  Splits(const Sources& pictures, Study blank)
      : by_stem_(pictures, {"COCO_*.jpg", "*"}), blank_(std::move(blank)) {}

  Study& find_study(const std::string& stem) {
    std::string split = "train";
    for (const char* other : {"val", "test"}) {
      if (stem.starts_with(message("COCO_", other))) split = other;
    }
    Study& study = studies_.try_emplace(split, blank_).first->second;
    study.split = split;
    return study;
  }

  Study::Picture& add(const std::string& stem, const fs::path& source) {
    if (const auto [earlier, is_new] = sources_.emplace(stem, source); !is_new) {
      fail(ErrorCode::invalid_argument, earlier->second, " and ", source, " are both for ", stem,
           ". Give one edition of SALICON at a time.");
    }
    return find_study(stem).pictures.emplace_back(by_stem_.picture(stem));
  }

  std::map<std::string, Study>& studies() { return studies_; }

 private:
  PicturesByStem by_stem_;
  Study blank_;
  std::map<std::string, Study> studies_;
  std::map<std::string, fs::path> sources_;
};

// COCO's originals have the same names and other sizes.
void require_size(const Study::Picture& picture, double width, double height) {
  if (width == picture.size.width && height == picture.size.height) return;
  fail(ErrorCode::corrupt, picture.file, ": is ", picture.size, ", but its gaze is for ", width,
       'x', height, ". Give SALICON's own copies of the pictures.");
}

// Each entry is taken and discarded as it is parsed: the whole file would fill many gigabytes.
void read_json(const fs::path& file, Splits& splits) {
  std::map<std::int64_t, json> images;
  std::map<std::int64_t, std::vector<Fixation>> gaze;
  NameTable workers;
  std::string section;
  const auto take = [&](int depth, json::parse_event_t event, json& value) {
    if (depth > limits::kNesting) {
      fail(ErrorCode::too_large, file, ": is nested past the limit of ", limits::kNesting,
           " levels, so it is not SALICON's JSON. Check that it is the right file.");
    }
    if (depth == 1 && event == json::parse_event_t::key) section = value;
    if (depth != 2 || event != json::parse_event_t::object_end) return true;
    if (section == "images") images[value.at("id")] = value;
    if (section != "annotations") return false;
    const json& worker = value.at("worker_id");
    const int observer =
        workers.intern(worker.is_string() ? worker.get<std::string>() : worker.dump());
    std::vector<Fixation>& fixations = gaze[value.at("image_id")];
    for (const json& row_column : value.at("fixations")) {
      fixations.push_back({from_matlab(row_column.at(1), row_column.at(0)), observer});
    }
    return false;
  };
  require_within(file, limits::kTable);
  try {
    std::ifstream in(file);
    std::ignore = json::parse(in, take);
    for (const auto& [id, image] : images) {
      const std::string stem = fs::path(image.at("file_name").get<std::string>()).stem();
      Study::Picture& picture = splits.add(stem, file);
      require_size(picture, image.at("width"), image.at("height"));
      if (auto own = gaze.extract(id)) picture.fixations = std::move(own.mapped());
      NameTable& observers = splits.find_study(stem).observers;
      for (Fixation& f : picture.fixations) f.observer = observers.intern(workers.name(f.observer));
    }
  } catch (const json::exception& error) {
    fail(ErrorCode::corrupt, file, ": is not SALICON's JSON (", describe_json_error(error),
         "). Download it again.");
  }
  if (!gaze.empty()) {
    fail(ErrorCode::corrupt, file, ": has gaze for image ", gaze.begin()->first,
         ", which it does not list. Download it again.");
  }
}

void read_mat(const fs::path& file, Splits& splits) {
  Study::Picture& picture = splits.add(file.stem(), file);
  const std::vector<double> resolution = MatValue::read(file, {"resolution"}).matrix().values;
  if (resolution.size() >= 2) require_size(picture, resolution[1], resolution[0]);
  NameTable& observers = splits.find_study(file.stem()).observers;
  const MatValue gaze = MatValue::read(file, {"gaze"});
  for (std::size_t i = 0; i < gaze.count(); ++i) {
    const int observer = observers.intern(std::to_string(i + 1));
    const Field points = gaze.field("fixations", i).matrix(2);
    for (int row = 0; row < points.size.height; ++row) {
      picture.fixations.push_back({.point = from_matlab(points.at(0, row), points.at(1, row)),
                                   .observer = observer,
                                   .starts_trial = row == 0});
    }
  }
}

// The MAT files do not say which edition they are, but a whole split's count does.
void name_edition(Study& study) {
  static const std::map<std::size_t, const char*> editions = {
      {3'171'533, "2015"}, {1'662'655, "2015"}, {4'598'112, "2017"}, {2'576'914, "2017"}};
  std::size_t count = 0;
  for (const Study::Picture& picture : study.pictures) count += picture.fixations.size();
  if (editions.contains(count)) {
    study.name = message("salicon-", editions.at(count));
    study.format = message("SALICON ", editions.at(count), " (MAT)");
  } else {
    study.notes.emplace_back(
        message("these files do not show if they are of 2015 or 2017, which score differently. ",
                option("name"), " records it."));
  }
}

std::vector<fs::path> drop_test_split(std::vector<fs::path> files) {
  std::erase_if(files,
                [](const fs::path& file) { return file.stem().string().starts_with("COCO_test"); });
  return files;
}

}  // namespace

std::vector<Study> read_salicon(const Sources& files, const Sources& pictures) {
  std::vector<fs::path> jsons = glob_files(files, "fixations_*2014*.json");
  if (files.size() == 1) jsons = glob_files(files, "*.json");
  const std::vector<fs::path> mats = drop_test_split(glob_files(files, "COCO_*2014_*.mat"));
  const bool has_points = !jsons.empty() || !mats.empty();
  // A study of one's own may also show COCO's pictures.
  const bool has_tables = !glob_files(files, "*.[ct]sv").empty();
  const std::vector<fs::path> maps = glob_files(files, "COCO_*2014_*.png");
  if (!has_points && (maps.empty() || has_tables)) return {};

  Study blank{.format = "SALICON (maps)", .name = "salicon", .sigma_px = 19};
  if (!mats.empty()) blank.format = "SALICON (MAT)";
  if (!jsons.empty())
    blank = {.format = "SALICON 2015 (JSON)", .name = "salicon-2015", .sigma_px = 19};
  Splits splits(pictures, std::move(blank));
  for (const fs::path& file : jsons) read_json(file, splits);
  for (const fs::path& file : mats) read_mat(file, splits);
  for (Study& study : std::views::values(splits.studies())) {
    if (!mats.empty()) name_edition(study);
  }
  for (const fs::path& file : has_points ? std::vector<fs::path>() : maps) {
    splits.add(file.stem(), file).map = file;
  }
  for (const fs::path& file : glob_files(pictures, "COCO_test2014_*.jpg"))
    splits.add(file.stem(), file);

  std::vector<Study> studies;
  for (Study& study : std::views::values(splits.studies())) studies.push_back(std::move(study));
  return studies;
}

}  // namespace fovea
