#include "fovea/json.h"

#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

namespace fovea {
namespace {

using Json = nlohmann::ordered_json;

std::string dump_line(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json to_json(Box box, double value, const char* key = "attention") {
  return {{"x", box.x}, {"y", box.y}, {"width", box.width}, {"height", box.height}, {key, value}};
}

Json to_json(const std::vector<Region>& regions) {
  Json list = Json::array();
  for (const Region& region : regions) {
    Json& own = list.emplace_back(Json{{"name", region.name}});
    own.update(to_json(region.box, region.attention));
    own["lift"] = region.lift;
  }
  return list;
}

Json to_json(const Scores& scores) {
  Json object = Json::object();
  for (const auto& [metric, value] : scores) object[to_string(metric)] = value;
  return object;
}

Json to_json(const Result& result) {
  Json out = {{"name", result.name}, {"mean", to_json(result.mean)}, {"ci95", Json::object()}};
  for (const auto& [metric, bounds] : result.ci95) {
    out["ci95"][to_string(metric)] = {bounds.low, bounds.high};
  }
  if (result.explained) out["explained"] = *result.explained;
  if (!result.description.empty()) out["description"] = result.description;
  if (const std::optional<Seen>& seen = result.seen) {
    out["seen"] = {
        {"count", seen->images.size()}, {"images", seen->images}, {"complete", seen->complete}};
  }
  if (result.fitted)
    out["fitted"] = {{"width", result.fitted->width}, {"share", result.fitted->share}};
  // Appended, because an ordered object would search all its keys for each new one.
  Json::object_t images;
  for (const auto& [stem, scores] : result.images) images.emplace_back(stem, to_json(scores));
  out["images"] = std::move(images);
  return out;
}

Json to_json(const Comparison& comparison) {
  Json out = {{"name", comparison.name}, {"against", comparison.against}};
  for (const auto& [metric, difference] : comparison.differences) {
    out["mean"][to_string(metric)] = difference.mean;
    out["ci95"][to_string(metric)] = {difference.ci95.low, difference.ci95.high};
    out["p"][to_string(metric)] = difference.p;
  }
  return out;
}

}  // namespace

std::string json_line(const BatchItem& item) {
  Json line = {{"image", item.image.string()}};
  if (item.error) {
    line["error"] = item.error->what();
    line["code"] = to_string(item.error->code());
    return dump_line(line);
  }
  line["width"] = item.size.width;
  line["height"] = item.size.height;
  line["focus"] = {{"x", static_cast<int>(item.focus.x)}, {"y", static_cast<int>(item.focus.y)}};
  line["heads"] = Json::array();
  for (const Head& head : item.heads)
    line["heads"].push_back(to_json(head.box, std::round(100 * head.score) / 100, "score"));
  if (!item.note().empty()) line["note"] = item.note();
  line["outputs"] = Json::object();
  for (const auto& [output, path] : item.outputs)
    line["outputs"][to_string(output)] = path.string();
  for (const Crop& crop : item.crops) {
    Json& own = line["crops"].emplace_back(to_json(crop.box, crop.attention));
    own["object_position"] = crop.css();
    own["cut"] = crop.is_cut;
    own["padded"] = crop.is_padded;
    if (!crop.output.empty()) own["output"] = crop.output.string();
    if (crop.outputs.size() > 1) own["outputs"] = crop.outputs;
  }
  if (!item.regions.empty()) line["regions"] = to_json(item.regions);
  for (const Screen& screen : item.screens) {
    line["screens"].emplace_back(to_json(screen.box, screen.attention))["regions"] =
        to_json(screen.regions);
  }
  return dump_line(line);
}

std::string json_line(const Evaluation& evaluation, const Dataset& data) {
  Json out = {{"protocol", to_string(evaluation.protocol)},
              {"ig_baseline", evaluation.ig_baseline},
              {"ground_truth", to_string(evaluation.ground_truth)}};
  for (const Result& result : evaluation.results) out["results"].push_back(to_json(result));
  out["centre"] = to_json(evaluation.centre);
  out["human"] = evaluation.human ? to_json(*evaluation.human) : Json();
  out["background"] = evaluation.background ? to_json(*evaluation.background) : Json();
  out["comparisons"] = Json::array();
  for (const Comparison& pair : evaluation.comparisons) out["comparisons"].push_back(to_json(pair));
  out["dropped"] = {
      {"fixations", data.dropped_fixations},
      {"images", data.stimuli.size() - evaluation.centre.images.size() - evaluation.skipped_seen}};
  if (evaluation.skipped_seen > 0) out["dropped"]["seen"] = evaluation.skipped_seen;
  return dump_line(out);
}

std::string json_line(const std::vector<ModelInfo>& models) {
  Json list = Json::array();
  for (const ModelInfo& model : models) {
    list.push_back({{"name", model.name},
                    {"parameters", model.parameters},
                    {"ready", model.ready},
                    {"description", model.description},
                    {"training", model.training},
                    {"user_trained", model.user_trained}});
    if (!model.file.empty()) list.back()["file"] = model.file.string();
  }
  return dump_line(list);
}

}  // namespace fovea
