// The module fovea._core. The package around it converts pictures and shapes the results.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "fovea/fovea.h"

namespace nb = nanobind;

namespace fovea {
namespace {

namespace fs = std::filesystem;

using Pixels = nb::ndarray<const std::uint8_t, nb::ndim<3>, nb::device::cpu>;
using Values = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Scorer = std::variant<Predictor, nb::callable>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// All calls share one budget. The child of a fork gets a new one, since the threads that hold parts
// of its parent's are not there to give them back.
MemoryBudget* budget = nullptr;
void start_budget() { budget = new MemoryBudget(); }

Admission admit(const Predictor& predictor, const Image& image, const Questions& questions,
                const std::set<Output>& outputs = {}, bool with_crops = false) {
  questions.check({}, image.size());
  return {*budget, estimate_footprint(predictor, image, questions, outputs, with_crops),
          "the picture"};
}

template <typename T, int Channels>
nb::ndarray<nb::numpy, T> as_array(Raster<T, Channels> raster) {
  auto* values = new std::vector<T>(std::move(raster.values));
  const nb::capsule owner(values,
                          [](void* own) noexcept { delete static_cast<std::vector<T>*>(own); });
  const std::array<std::size_t, 3> shape = {static_cast<std::size_t>(raster.size.height),
                                            static_cast<std::size_t>(raster.size.width), Channels};
  return {values->data(), Channels == 1 ? 2 : 3, shape.data(), owner};
}

Field as_field(const Values& array) {
  Field field({static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0))});
  std::copy_n(array.data(), array.size(), field.values.begin());
  return field;
}

Image borrow_pixels(const Pixels& array, ChannelOrder order) {
  const PixelView view{
      array.data(),
      whole_size(static_cast<double>(array.shape(1)), static_cast<double>(array.shape(0))), order,
      array.stride(0)};
  const bool is_packed = (view.channels() == 1 || array.stride(2) == 1) &&
                         (view.size.width == 1 || array.stride(1) == view.channels());
  if (!is_packed || std::cmp_not_equal(array.shape(2), view.channels()))
    throw nb::value_error("its rows are not packed");
  return Image::from_view(view);
}

void round_array(const nb::ndarray<const float, nb::c_contig>& values, float scale,
                 const nb::ndarray<std::uint8_t, nb::c_contig>& levels) {
  round_to_levels({values.data(), values.size()}, scale, {levels.data(), levels.size()});
}

// Scoring calls `function` from its threads, which hold the GIL only for the call.
Candidate make_candidate(const std::string& name, const Scorer& scorer, bool is_density) {
  if (const auto* predictor = std::get_if<Predictor>(&scorer))
    return Candidate::model(name, *predictor);
  return {name, is_density,
          [function = nb::handle(std::get<nb::callable>(scorer))](const Stimulus& stimulus) {
            Rgb picture = Image::open(stimulus.image).rgb();
            const nb::gil_scoped_acquire gil;
            return Estimate{
                as_field(nb::cast<Values>(function(as_array(std::move(picture)), stimulus.name)))};
          }};
}

std::string score(const fs::path& folder,
                  const std::vector<std::pair<std::string, Scorer>>& scorers, bool densities,
                  Protocol protocol, const std::vector<Metric>& metrics, int threads,
                  bool skip_seen, std::optional<GroundTruth> ground_truth) {
  std::vector<Candidate> candidates;
  candidates.reserve(scorers.size());
  for (const auto& [name, scorer] : scorers)
    candidates.push_back(make_candidate(name, scorer, densities));
  EvaluateOptions options{
      .protocol = protocol, .metrics = metrics, .threads = threads, .skip_seen = skip_seen};
  options.on_progress = [](std::size_t, std::size_t) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  const nb::gil_scoped_release release;
  const Dataset data = Dataset::open(folder, ground_truth);
  data.require_gaze();
  return json_line(evaluate(candidates, data, options), data);
}

// Into an array of NumPy's, which does not clear it first, and asks for huge pages.
nb::object density(const Predictor& predictor, const Image& image, int threads) {
  const nb::gil_scoped_release release;
  const Admission admission = admit(predictor, image, {}, {Output::density});
  const Prediction prediction = predictor.predict(image, {.threads = threads});
  const nb::gil_scoped_acquire gil;
  const auto [width, height] = image.size();
  nb::object array =
      nb::module_::import_("numpy").attr("empty")(nb::make_tuple(height, width), "float32");
  const auto values = nb::cast<nb::ndarray<float, nb::c_contig>>(array);
  const nb::gil_scoped_release release_again;
  prediction.write_density({values.data(), values.size()}, threads);
  return array;
}

Analysis answer(const Predictor& predictor, const Image& image, const Questions& questions,
                int threads) {
  const Admission admission = admit(predictor, image, questions);
  return analyse(predictor, image, {}, questions, {.threads = threads}).analysis;
}

std::vector<Head> heads(const Predictor& predictor, const Image& image, int threads) {
  return answer(predictor, image, {}, threads).heads;
}

// Each crop, with its pixels and its file if they are asked for.
using Cropped =
    std::tuple<Crop, std::optional<nb::ndarray<nb::numpy, std::uint8_t>>, std::optional<nb::bytes>>;

std::vector<Cropped> crop(const Predictor& predictor, const Image& image,
                          const CropOptions& options, bool with_pixels, int threads) {
  const Questions questions{.crop = options};
  const nb::gil_scoped_release release;
  const bool with_file = !options.formats.empty();
  const Admission admission = admit(predictor, image, questions, {}, with_pixels || with_file);
  const std::vector<Crop> crops =
      analyse(predictor, image, {}, questions, {.threads = threads}).analysis.crops;
  std::vector<Rgb> pixels;
  std::vector<std::string> files;
  for (const auto& [own, shape] : std::views::zip(crops, options.shapes)) {
    if (with_pixels) pixels.push_back(image.rgb_part(crop_part(own, shape), options.save));
    if (with_file)
      files.push_back(encode_crop(image, own, shape, options.formats.front(), options.save));
  }
  const nb::gil_scoped_acquire gil;
  std::vector<Cropped> results;
  for (std::size_t i = 0; i < crops.size(); ++i) {
    auto& [own, array, file] = results.emplace_back(crops[i], std::nullopt, std::nullopt);
    if (with_pixels) array = as_array(std::move(pixels[i]));
    if (with_file) file.emplace(files[i].data(), files[i].size());
  }
  return results;
}

// `format` may be empty.
CropOptions make_crop_options(std::vector<CropShape> shapes, bool enlarge, bool zoom,
                              std::vector<Box> keep, bool pad, std::string_view format,
                              SaveOptions save, std::string_view background) {
  for (CropShape& shape : shapes) shape.enlarges = enlarge;
  if (background != "blur") save.background = parse_colour(background);
  CropOptions options{std::move(shapes), zoom, std::move(keep), pad, {}, save};
  if (!format.empty()) options.formats = {parse_file_format(format)};
  return options;
}

std::pair<std::vector<Region>, std::vector<Screen>> regions(
    const Predictor& predictor, const Image& image,
    const std::vector<std::pair<std::string, Box>>& boxes, std::optional<Size> viewport,
    int threads) {
  RegionOptions options{.viewport = viewport};
  for (const auto& [name, box] : boxes) options.regions.push_back({name, box});
  const Analysis analysis = answer(predictor, image, {.regions = options}, threads);
  return {analysis.regions, analysis.screens};
}

void translate(const std::exception_ptr& thrown, void* /*context*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const nb::object raised =
        nb::module_::import_("fovea._errors")
            .attr("error_for")(std::string(to_string(error.code())),
                               nb::bytes(error.what(), std::strlen(error.what())));
    PyErr_SetObject(raised.type().ptr(), raised.ptr());
  }
}

void declare_values(nb::module_& module) {
  nb::class_<Size>(module, "Size").def_static("of", whole_size).def_static("parse", parse_size);
  nb::class_<Box>(module, "Box")
      .def_static("of", round_box)
      .def_static("parse", parse_box)
      .def_ro("x", &Box::x)
      .def_ro("y", &Box::y)
      .def_ro("width", &Box::width)
      .def_ro("height", &Box::height);
  nb::class_<CropShape>(module, "CropShape")
      .def_static("from_ratio", CropShape::from_ratio)
      .def_static("from_size", CropShape::from_size)
      .def_static("parse_ratio", CropShape::aspect)
      .def_static("parse_size", CropShape::size);
  nb::class_<SaveOptions>(module, "SaveOptions").def(nb::init<int, bool, bool, bool>());
  nb::class_<CropOptions>(module, "CropOptions").def_static("of", make_crop_options);
  nb::class_<Crop>(module, "Crop")
      .def_ro("box", &Crop::box)
      .def_ro("attention", &Crop::attention)
      .def_ro("is_cut", &Crop::is_cut)
      .def_ro("is_padded", &Crop::is_padded)
      .def("css", &Crop::css);
  nb::class_<Head>(module, "Head").def_ro("box", &Head::box).def_ro("score", &Head::score);
  nb::class_<Region>(module, "Region")
      .def_ro("name", &Region::name)
      .def_ro("box", &Region::box)
      .def_ro("attention", &Region::attention)
      .def_ro("lift", &Region::lift);
  nb::class_<Screen>(module, "Screen")
      .def_ro("box", &Screen::box)
      .def_ro("attention", &Screen::attention)
      .def_ro("regions", &Screen::regions);
  nb::class_<ModelInfo>(module, "ModelInfo")
      .def_ro("name", &ModelInfo::name)
      .def_ro("description", &ModelInfo::description)
      .def_ro("parameters", &ModelInfo::parameters)
      .def_ro("ready", &ModelInfo::ready)
      .def_ro("file", &ModelInfo::file)
      .def_ro("user_trained", &ModelInfo::user_trained)
      .def_ro("training", &ModelInfo::training);
  nb::enum_<ChannelOrder>(module, "ChannelOrder")
      .value("grey", ChannelOrder::grey)
      .value("rgb", ChannelOrder::rgb)
      .value("bgr", ChannelOrder::bgr)
      .value("rgba", ChannelOrder::rgba);
}

// The library's names for the enumerators are also Python's. `parse` gives one by its name.
template <typename Enum>
void declare_enum(nb::module_& module, const char* name, Enum last,
                  Enum (*parse)(std::string_view)) {
  nb::enum_<Enum> type(module, name);
  for (int i = 0; i <= static_cast<int>(last); ++i)
    type.value(std::string(to_string(static_cast<Enum>(i))).c_str(), static_cast<Enum>(i));
  type.def_static("parse", parse);
}

void declare(nb::module_& module) {
  declare_values(module);
  declare_enum(module, "Precision", Precision::int8, parse_precision);
  declare_enum(module, "Protocol", Protocol::mit, parse_protocol);
  declare_enum(module, "Metric", all_metrics().back(), parse_metric);
  declare_enum(module, "GroundTruth", GroundTruth::maps, parse_ground_truth);
  nb::register_exception_translator(translate);
  start_budget();
  pthread_atfork(nullptr, nullptr, start_budget);
  nb::class_<Image>(module, "Image")
      .def_static(
          "open", [](const fs::path& file, double limit) { return Image::open(file, {limit}); },
          WithoutGil())
      .def_static("from_bytes",
                  [](const nb::bytes& bytes, double limit) {
                    return Image::from_bytes({bytes.c_str(), bytes.size()}, "the picture", {limit});
                  })
      .def_static("from_view", borrow_pixels, nb::arg().noconvert(), nb::arg(),
                  nb::keep_alive<0, 1>());
  nb::class_<Predictor>(module, "Predictor")
      .def_static(
          "load",
          [](const fs::path& model, Precision precision, const fs::path& backbone) {
            return Predictor(model, {.precision = precision, .backbone = backbone});
          },
          WithoutGil())
      .def("density", density)
      .def("heads", heads, WithoutGil())
      .def("crop", crop)
      .def("regions", regions, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
  module.def("evaluate", score, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg(), nb::arg().none());
  module.def("round_to_levels", round_array, WithoutGil());
  module.def("models", list_models, WithoutGil());
}

}  // namespace
}  // namespace fovea

NB_MODULE(_core, module) { fovea::declare(module); }  // NOLINT(performance-unnecessary-value-param)
