#include "server/api.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <ranges>

#include <format>
#include "common/strings.h"
#include "fovea/footprint.h"
#include "fovea/json.h"
#include "fovea/report.h"
#include "fovea/supervisor.h"

namespace fovea::cli {
namespace {

using Text = const std::string&;

constexpr std::size_t kMostFiles = 64;

bool flag(Text value) {
  if (value.empty() || value == "1" || value == "true") return true;
  if (value == "0" || value == "false") return false;
  refuse_call('"' + value + "\" is neither true nor false.");
}

// Of a JPEG that a browser can show, whatever the upload's format.
Size preview_size(const Image& image) {
  const auto [width, height] = image.size();
  const double scale =
      std::min({1.0, 1600.0 / std::min(width, height), 16000.0 / std::max(width, height)});
  const auto scaled = [scale](int side) { return static_cast<int>(std::ceil(scale * side)); };
  return {scaled(width), scaled(height)};
}

void check_write(const Call& call) {
  const Questions& questions = call.questions;
  if (call.write.empty()) return;
  if (questions.crop && call.write != "crop") {
    refuse_call("a crop's file is asked for with write=crop.");
  }
  if (questions.crop &&
      questions.crop->shapes.size() * std::max<std::size_t>(1, questions.crop->formats.size()) >
          kMostFiles)
    refuse_call(
        std::format("that is more than {} files. Ask for them in several requests.", kMostFiles));
  if (questions.regions && call.write != "report") {
    refuse_call("the only file of regions is write=report.");
  }
}

int whole_number(Text value, int least, int most) {
  int number = 0;
  const char* end = std::to_address(value.end());
  if (std::from_chars(value.data(), end, number).ptr != end || number < least || number > most)
    refuse_call(std::format("\"{}\" is not a whole number from {} to {}.", value, least, most));
  return number;
}

void add_formats(Text list, std::vector<FileFormat>& formats) {
  for (const auto name : std::views::split(list, ','))
    formats.push_back(parse_file_format(std::string_view(name)));
}

// A format that would lose the frames, or the exactness that was asked for, is not offered.
FileFormat choose_format(const Call& call, const CropOptions& crop, const Image& image) {
  std::vector<FileFormat> offers = crop_formats(image, crop);
  if (image.frames() == 1)
    offers.insert(offers.end(), {FileFormat::png, FileFormat::webp, FileFormat::avif});
  if (image.frames() == 1 && !crop.save.lossless)
    offers.insert(offers.begin() + 1, FileFormat::jpeg);
  return negotiate(call.accept, offers);
}

Answer encode_crops(const CropOptions& options, const Image& image,
                    const std::vector<Crop>& crops) {
  std::vector<Answer> files;
  for (const auto& [crop, shape] : std::views::zip(crops, options.shapes)) {
    for (const FileFormat format : options.formats) {
      const std::string name = std::format("{}.{}", shape.name(), extension_of(format));
      files.push_back(
          {encode_crop(image, crop, shape, format, options.save),
           std::string(media_type_of(format)),
           {{"Content-Disposition", std::format(R"(form-data; name="{0}"; filename="{0}")", name)},
            {"Fovea-Box", to_string(crop.box)},
            {"Fovea-Attention", std::format("{:.3f}", crop.attention)},
            {"Fovea-Cut", std::format("{}", crop.is_cut)}}});
    }
  }
  if (files.size() > 1) return to_multipart(files);
  files.front().headers.erase("Content-Disposition");
  return std::move(files.front());
}

Answer encode_answer(const Call& call, const Predictor& predictor, const Image& image,
                     const Prediction& prediction, BatchItem item) {
  if (call.write.empty()) return {json_line(item)};
  if (call.questions.crop) return encode_crops(*call.questions.crop, image, item.crops);
  if (call.questions.regions) {
    item.figure = regions_figure(item, prediction, image);
    return {regions_report({item}), "text/html; charset=utf-8"};
  }
  constexpr const char* kBytes = "application/octet-stream";
  if (call.write == "grid") return {encode_npy(prediction.grid()), kBytes};
  const Output output = *call.outputs.begin();
  const bool is_png = output == Output::map || output == Output::mask;
  const char* other = output == Output::overlay ? "image/jpeg" : kBytes;
  return {encode_output(output, predictor, prediction, image), is_png ? "image/png" : other};
}

}  // namespace

Call::Call(std::string_view command,
           const std::vector<std::pair<std::string, std::string>>& query) {
  std::map<std::string, std::function<void(Text)>> options = {
      {"model", [&](Text value) { model = value; }},
      {"name", [&](Text value) { name = value; }},
      {"write", [&](Text value) { write = value; }}};
  bool enlarges = true;
  if (command == "crop") {
    CropOptions& crop = questions.crop.emplace();
    options.insert(
        {{"aspect", [&](Text value) { crop.shapes.push_back(CropShape::aspect(value)); }},
         {"size", [&](Text value) { crop.shapes.push_back(CropShape::size(value)); }},
         {"keep", [&](Text value) { crop.keep.push_back(parse_box(value)); }},
         {"zoom", [&](Text value) { crop.zoom = flag(value); }},
         {"pad", [&](Text value) { crop.pad = flag(value); }},
         {"background",
          [&](Text value) {
            crop.save.background =
                value == "blur" ? std::nullopt : std::optional(parse_colour(value));
          }},
         {"no-enlarge", [&](Text value) { enlarges = !flag(value); }},
         {"format", [&](Text value) { add_formats(value, crop.formats); }},
         {"quality", [&](Text value) { crop.save.quality = whole_number(value, 1, 100); }},
         {"progressive", [&](Text value) { crop.save.progressive = flag(value); }},
         {"lossless", [&](Text value) { crop.save.lossless = flag(value); }},
         {"strip", [&](Text value) { crop.save.strip = flag(value); }}});
  } else if (command == "regions") {
    RegionOptions& regions = questions.regions.emplace();
    options.insert(
        {{"region", [&](Text value) { regions.regions.push_back(NamedBox::parse(value)); }},
         {"viewport", [&](Text value) { regions.viewport = parse_size(value); }}});
  }
  for (const auto& [key, value] : query) {
    if (!options.contains(key)) {
      refuse_call(std::format("{} has no option \"{}\". Give any of {}.", command, key,
                              join(std::views::keys(options))));
    }
    options.at(key)(value);
  }
  if (questions.crop) {
    for (CropShape& shape : questions.crop->shapes) shape.enlarges = enlarges;
  }
  check_write(*this);
  if (command == "predict" && !write.empty() && write != "grid" && write != "preview")
    outputs = {parse_output(write)};
}

Api::Api(const ServeOptions& options)
    : options_(options), own_(options.model, options.predictor), budget_(options.memory_mb) {}

// A backbone that was given is best's, unless the server's own model is a published network.
std::string Api::backbone_for(const std::string& name) const {
  return name == "best" && own_.description().empty() ? options_.predictor.backbone : "";
}

// The server's own comes first. No path of this machine is told.
std::vector<ModelInfo> Api::models() const {
  std::vector<ModelInfo> list = list_models();
  for (ModelInfo& info : list) {
    info.file.clear();
    if (info.user_trained) info.training.clear();  // Its data sets are named by their paths.
    info.ready = info.ready || info.name == options_.model || !backbone_for(info.name).empty();
  }
  auto own = std::ranges::find(list, options_.model, &ModelInfo::name);
  if (own == list.end())
    own = list.insert(own, {"", "The model file that the server was started with.", 0, true});
  std::rotate(list.begin(), own, own + 1);
  return list;
}

// A request can only choose among what is here already: it opens no file and starts no download.
Predictor Api::predictor_for(const std::string& name) {
  if (name.empty() || name == options_.model) return own_;
  const std::scoped_lock lock(mutex_);
  if (others_.contains(name)) return others_.at(name);
  std::vector<std::string> ready;
  for (const ModelInfo& info : models()) {
    if (info.ready && !info.name.empty()) ready.push_back(info.name);
  }
  if (!std::ranges::contains(ready, name)) {
    refuse_call(
        std::format("this server has no model \"{}\" ready. Give any of {}.", name, join(ready)));
  }
  return others_.try_emplace(name, name, PredictorOptions{.backbone = backbone_for(name)})
      .first->second;
}

void Api::answer(Call call, std::string picture, const std::function<void(Answer)>& send) {
  constexpr double kSecondsToLoadAModel = 300;
  set_deadline(kSecondsToLoadAModel);
  const Predictor predictor = predictor_for(call.model);
  set_deadline(kFirstDeadline);
  const Image image = Image::from_bytes(std::move(picture), call.name, options_.image);
  if (call.write == "preview") {
    const Admission admission(budget_, estimate_footprint(image, preview_size(image)), call.name);
    send({encode_jpeg(image.rgb(preview_size(image))), "image/jpeg"});
    return;
  }
  std::optional<CropOptions>& crop = call.questions.crop;
  const bool negotiates = crop && crop->formats.empty() && !call.write.empty();
  if (negotiates) crop->formats = {choose_format(call, *crop, image)};
  call.questions.check({}, image.size());
  const Admission admission(
      budget_,
      estimate_footprint(predictor, image, call.questions, call.outputs, !call.write.empty()),
      call.name);
  const auto [prediction, analysis] = analyse(predictor, image, {}, call.questions, {.threads = 1});
  Answer answer = encode_answer(call, predictor, image, prediction, {analysis, call.name});
  if (!analysis.note().empty()) answer.headers["Fovea-Note"] = analysis.note();
  if (negotiates) answer.headers["Vary"] = "Accept";
  send(std::move(answer));
}

}  // namespace fovea::cli
