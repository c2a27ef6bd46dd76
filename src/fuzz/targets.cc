#include "fuzz/targets.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <functional>
#include <stdexcept>
#include <string>

#include "backends/cpu/cpu_backend.h"
#include "base/fail.h"
#include "codecs/exif.h"
#include "codecs/jpeg.h"
#include "codecs/png.h"
#include "codecs/png_reader.h"
#include "codecs/traits.h"
#include "codecs/vips/bmp.h"
#include "fovea/dataset.h"
#include "fovea/import.h"
#include "fovea/regions.h"
#include "graph/graph_json.h"
#include "graph/weights.h"
#include "import/trackers/exports.h"
#include "inference/loaded_model.h"
#include "io/files.h"
#include "io/json.h"
#include "predict/registry.h"
#include "tables/table.h"

namespace fovea::fuzz {
namespace {

namespace fs = std::filesystem;

void allowing_errors(const std::function<void()>& call) {
  try {
    call();
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch)
  }
}

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

// A data set with the pictures a.png and b.png, and no gaze yet.
const fs::path& scratch() {
  static const Partial folder(fs::temp_directory_path(), Partial::Kind::folder);
  if (!fs::exists(folder.path() / "images")) {
    write_file(folder.path() / "images/a.png", encode_png(Grey({400, 300})));
    write_file(folder.path() / "images/b.png", encode_png(Grey({30, 50})));
  }
  return folder.path();
}

// Empty for a description that is not JSON, or needs many weights.
std::string file_for(std::string_view description) try {
  const nlohmann::json parts = parse_json(description);
  TensorFile file{
      {{"format", "fovea-model"}, {"provenance", R"({"recipe":"","data":[],"step":0})"}}, {}};
  for (const auto& [key, value] : parts.items()) file.metadata[key] = value.dump();
  const Graph graph = graph_from_json(parse_model_json(file.metadata["graph"]));
  for (const Parameter& parameter : graph.parameters()) {
    if (element_count(parameter.shape) > 20'000) return {};
  }
  file.tensors = initial_weights(graph, 1);
  file.tensors["output.centre_bias"] = to_tensor(Map({3, 2}));
  for (const NodeId map : layer_outputs(graph)) {
    if (!parts.contains("int8") || map % 7 == 6) continue;
    for (const char* kind : {"peaks", "means"}) {
      file.tensors[message("int8.", kind, '.', map)] = {{graph.channels(map)},
                                                        std::vector<float>(graph.channels(map), 2)};
    }
  }
  return encode_safetensors(file, Storage::fp32);
} catch (const nlohmann::json::exception&) {
  return {};
}

// A sound model may take long, which is no finding.
bool is_quick(const Model& model, Size input) {
  constexpr std::size_t kMostValues = 50'000;
  if (input.area() > kMostValues || model.parameter_count() > 1'000'000) return false;
  if (const auto& patches = model.input.patches) {
    if (std::max(patches->side, std::ranges::max(patches->scales)) > 64) return false;
    input = model.input.arrange(Rgb(input)).size;
  }
  const std::vector<Size> sizes = model.graph.sizes(input);
  for (std::size_t id = 0; const Node& node : model.graph.nodes()) {
    const std::size_t cells = sizes[id++].area();
    std::size_t taps = 1;
    if (const auto* conv = std::get_if<op::Conv>(&node.op)) taps = conv->window.kernel;
    if (const auto* pool = std::get_if<op::MaxPool>(&node.op)) taps = pool->window.kernel;
    if (std::holds_alternative<op::Attention>(node.op)) taps = cells / 16;
    if (cells * node.channels * std::max<std::size_t>(taps, 1) > kMostValues) return false;
  }
  return sizes.back().area() * model.output.refine * model.output.refine <= kMostValues;
}

}  // namespace

void model(std::string_view bytes) {
  allowing_errors([&] {
    const Model loaded = decode_model(bytes.starts_with('{') ? file_for(bytes) : bytes, "model");
    if (!loaded.method.empty()) {
      const LoadedModel method(loaded, cpu_backend(), Precision::automatic);
      return;
    }
    const Size picture = bytes.size() % 2 == 0 ? Size{40, 30} : Size{30, 200};
    const Size input = loaded.input.size_for(picture);
    if (loaded.backbone || !is_quick(loaded, input)) return;
    const Prediction prediction = LoadedModel(loaded, cpu_backend(), Precision::automatic)
                                      .predict(Rgb(input, 99), picture, 1);
    require(picture.contains(prediction.focus()), "the focus is in the picture");
    require(prediction.mask().size == prediction.heat_map().size, "outputs have one size");
  });
}

void npy(std::string_view bytes) {
  allowing_errors([&] {
    const Field map = decode_npy(bytes, "array");
    require(!map.values.empty() && map.values.size() == map.size.area(), "an array is whole");
  });
}

void picture(std::string_view bytes) {
  allowing_errors([&] {
    const Bmp bmp(bytes);
    if (bmp.size().area() <= 100'000) require(bmp.decode().size == bmp.size(), "a bitmap is whole");
  });
  try {
    JpegReader jpeg(bytes);
    if (jpeg.header().has_planes && jpeg.header().size.area() <= 1'000'000)
      require(jpeg.read_planes(8).size == jpeg.header().size, "a JPEG is whole");
  } catch (const JpegDamage&) {  // NOLINT(bugprone-empty-catch)
  }
  const std::optional<PlainPng> png = PlainPng::open(bytes);
  if (const auto pixels =
          png && png->header.size.area() <= 100'000 ? png->decode(bytes) : std::nullopt)
    require(pixels->size == png->header.size, "a PNG is whole");
  for (const auto inspect : {inspect_heif, inspect_png, inspect_tiff, inspect_webp})
    allowing_errors([&] { inspect(bytes); });
  for (const auto edit : {remove_location, remove_orientation}) {
    const std::size_t length = edit(std::string(bytes)).size();
    require(length == bytes.size() || bytes.starts_with(kPngSignature), "blanking moves no byte");
  }
}

void table(std::string_view bytes) {
  const fs::path file = scratch() / "fixations.csv";
  write_file(file, bytes);
  allowing_errors([&] {
    for (const Stimulus& stimulus : Dataset::open(scratch()).stimuli) {
      for (const Point p : stimulus.fixations)
        require(stimulus.size.contains(p), "a fixation is in its picture");
    }
  });
  allowing_errors([&] {
    measure_regions({Map({4, 3}), {400, 300}},
                    RegionOptions{read_regions(file)}.regions_for("a.png", {400, 300}));
  });
  const std::string text(bytes.substr(0, std::min(bytes.find('\0'), std::size_t{40})));
  const TextFile written{file, "name,x\n" + csv_cell(text) + ",1\n"};
  Table read = Table::open(written, {"name", "x"});
  require(read.next() && read.text(0) == text, "a cell reads as it was written");
}

void tracker(std::string_view bytes) {
  const fs::path file = scratch() / "export.txt";
  write_file(file, bytes);
  ImportOptions options{.folder = scratch() / "set", .images = scratch() / "images"};
  if (bytes.size() % 2 == 0) options.screen = {800, 600};
  if (bytes.size() % 4 == 0) options.placement = Placement::fit;
  options.skip_unmatched = bytes.size() % 3 == 0;
  bool imported = false;
  allowing_errors([&] {
    read_recordings({{file, true}},
                    {{options.images / "a.png", false}, {options.images / "b.png", false}},
                    options);
    if (bytes.size() % 5 != 0) return;  // The rest is slower.
    imported = import_dataset({file}, options).front().fixations > 0;
  });
  if (imported) {
    const TextFile written = TextFile::read(options.folder / "fixations.csv");
    Table rows = Table::open(written, {"image", "x", "y"});
    while (rows.next()) require(rows.number(1) >= 0, "what was imported can be read");
  }
  fs::remove_all(options.folder);
}

std::string with_another_number(std::string bytes, Random& random) {
  constexpr auto kExtremes = std::to_array<std::string_view>(
      {"-1", "0.5", "0.999", "1e-30", "64", "255", "4096", "65536", "999999999", "-999999999",
       "2147483647", "4294967297", "18446744073709551615", "1e38", "1e308", "-1e308"});
  const std::size_t start = bytes.find_first_of("0123456789", random.below(bytes.size() + 1));
  if (start == std::string::npos) return bytes;
  const std::size_t length = bytes.find_first_not_of("0123456789.", start) - start;
  const std::size_t choice = random.below(2 * kExtremes.size());
  return bytes.replace(start, length,
                       choice % 2 == 0 ? message(choice / 2) : message(kExtremes.at(choice / 2)));
}

}  // namespace fovea::fuzz
