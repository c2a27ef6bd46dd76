// The module fovea._core. The package around it converts pictures and shapes the results.

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>
#include <pthread.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#include "fovea/fovea.h"
#include "pipeline/footprint.h"

namespace nb = nanobind;

namespace fovea {
namespace {

namespace fs = std::filesystem;

using Texts = std::vector<std::string>;
template <int Channels>
using Pixels =
    nb::ndarray<const std::uint8_t, nb::shape<-1, -1, Channels>, nb::c_contig, nb::device::cpu>;
using Values = nb::ndarray<const double, nb::ndim<2>, nb::c_contig, nb::device::cpu>;
using Scorer = std::variant<Predictor, nb::callable>;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

// All calls share one budget. The child of a fork gets a new one, since the threads that hold parts
// of its parent's are not there to give them back.
MemoryBudget* budget = nullptr;
void start_budget() { budget = new MemoryBudget(); }

Reservation reserve(const Predictor& predictor, const Image& image, const Questions& questions,
                    const std::set<Output>& outputs = {}) {
  questions.check({}, image.size());
  return {*budget, footprint(predictor, image, questions, outputs, false), "the picture"};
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

template <typename Out, typename Array>
Out as_raster(const Array& array) {
  Out raster({static_cast<int>(array.shape(1)), static_cast<int>(array.shape(0))});
  std::copy_n(array.data(), array.size(), raster.values.begin());
  return raster;
}

// Scoring calls `function` from its threads, which hold the GIL only for the call.
Candidate candidate_of(const std::string& name, const Scorer& scorer, bool is_density) {
  if (const auto* predictor = std::get_if<Predictor>(&scorer))
    return Candidate::model(name, *predictor);
  return {name, is_density,
          [function = nb::handle(std::get<nb::callable>(scorer))](const Stimulus& stimulus) {
            Rgb picture = Image::open(stimulus.image).rgb();
            const nb::gil_scoped_acquire gil;
            return Estimate{as_raster<Field>(
                nb::cast<Values>(function(as_array(std::move(picture)), stimulus.name)))};
          }};
}

std::string score(const fs::path& folder,
                  const std::vector<std::pair<std::string, Scorer>>& scorers, bool densities,
                  const std::string& protocol, const Texts& metrics, int threads, bool skip_seen,
                  const std::string& ground_truth) {
  std::vector<Candidate> candidates;
  candidates.reserve(scorers.size());
  for (const auto& [name, scorer] : scorers)
    candidates.push_back(candidate_of(name, scorer, densities));
  EvaluateOptions options{
      .protocol = parse_protocol(protocol), .threads = threads, .skip_seen = skip_seen};
  for (const std::string& name : metrics) options.metrics.push_back(parse_metric(name));
  options.on_progress = [](std::size_t, std::size_t) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  const nb::gil_scoped_release release;
  const Dataset data =
      Dataset::open(folder, ground_truth.empty() ? std::nullopt
                                                 : std::optional(parse_ground_truth(ground_truth)));
  data.require_gaze();
  return json_line(evaluate(candidates, data, options), data);
}

std::string answer(const Predictor& predictor, const Image& image, const Questions& questions,
                   int threads) {
  const Reservation reservation = reserve(predictor, image, questions);
  return json_line(
      BatchItem{analyse(predictor, image, {}, questions, {.threads = threads}).analysis, {}});
}

std::string crop(const Predictor& predictor, const Image& image, const Texts& aspects,
                 const Texts& sizes, bool zoom, const Texts& keep, int threads) {
  CropOptions options{.shapes = {}, .zoom = zoom};
  std::ranges::transform(aspects, std::back_inserter(options.shapes), CropShape::aspect);
  std::ranges::transform(sizes, std::back_inserter(options.shapes), CropShape::size);
  std::ranges::transform(keep, std::back_inserter(options.keep), parse_box);
  return answer(predictor, image, {.crop = options}, threads);
}

std::string regions(const Predictor& predictor, const Image& image, const Texts& boxes,
                    const std::optional<std::string>& viewport, int threads) {
  RegionOptions options;
  std::ranges::transform(boxes, std::back_inserter(options.regions), NamedBox::parse);
  if (viewport) options.viewport = parse_size(*viewport);
  return answer(predictor, image, {.regions = options}, threads);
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

void declare(nb::module_& module) {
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
      .def_static(
          "from_pixels",
          [](const Pixels<3>& pixels) { return Image::from_pixels(as_raster<Rgb>(pixels)); })
      .def_static("from_pixels", [](const Pixels<4>& pixels) {
        return Image::from_rgba(as_raster<Rgba>(pixels));
      });
  nb::class_<Predictor>(module, "Predictor")
      .def_static(
          "load",
          [](const fs::path& model, const std::string& precision, const fs::path& backbone) {
            return Predictor(model,
                             {.precision = parse_precision(precision), .backbone = backbone});
          },
          WithoutGil())
      .def("density",
           [](const Predictor& predictor, const Image& image, int threads) {
             Map density;
             {
               const nb::gil_scoped_release release;
               const Reservation reservation = reserve(predictor, image, {}, {Output::density});
               density = predictor.predict(image, {.threads = threads}).density();
             }
             return as_array(std::move(density));
           })
      .def("crop", crop, WithoutGil())
      .def("regions", regions, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
  module.def("evaluate", score);
  module.def("models", [] { return json_line(list_models()); }, WithoutGil());
}

}  // namespace
}  // namespace fovea

NB_MODULE(_core, module) { fovea::declare(module); }  // NOLINT(performance-unnecessary-value-param)
