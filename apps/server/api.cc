#include "server/api.h"

#include <algorithm>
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
  if (questions.crop && (call.write != "crop" || questions.crop->shapes.size() != 1)) {
    refuse_call("a crop's file is asked for with write=crop and one shape.");
  }
  if (questions.regions && call.write != "report") {
    refuse_call("the only file of regions is write=report.");
  }
}

Answer encode_answer(const Call& call, const Predictor& predictor, const Image& image,
                     const Prediction& prediction, BatchItem item) {
  if (call.write.empty()) return {json_line(item)};
  if (const std::optional<CropOptions>& crop = call.questions.crop) {
    const FileFormat format = crop->format.value_or(image.format());
    return {encode_crop(image, item.crops.front(), crop->shapes.front(), format),
            std::string(media_type_of(format))};
  }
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
  if (command == "crop") {
    CropOptions& crop = questions.crop.emplace();
    options.insert(
        {{"aspect", [&](Text value) { crop.shapes.push_back(CropShape::aspect(value)); }},
         {"size", [&](Text value) { crop.shapes.push_back(CropShape::size(value)); }},
         {"keep", [&](Text value) { crop.keep.push_back(parse_box(value)); }},
         {"zoom", [&](Text value) { crop.zoom = flag(value); }},
         {"format", [&](Text value) { crop.format = parse_file_format(value); }}});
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

void Api::answer(const Call& call, std::string picture, const std::function<void(Answer)>& send) {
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
  call.questions.check({}, image.size());
  const Admission admission(
      budget_,
      estimate_footprint(predictor, image, call.questions, call.outputs, !call.write.empty()),
      call.name);
  const auto [prediction, analysis] = analyse(predictor, image, {}, call.questions, {.threads = 1});
  Answer answer = encode_answer(call, predictor, image, prediction, {analysis, call.name});
  answer.note = analysis.note();
  send(std::move(answer));
}

}  // namespace fovea::cli
