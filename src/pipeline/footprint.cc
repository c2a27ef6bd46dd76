// The bytes for each pixel are rounded up from measured peaks. bench/memory.py checks the whole.
#include "fovea/footprint.h"

#include <algorithm>

#include "fovea/supervisor.h"
#include "predict/animation.h"
#include "predict/screens.h"

namespace fovea {
namespace {

// A network's workspace, an encoder's tables, a figure.
constexpr std::uint64_t kAnyPicture = 16'000'000;

// For each pixel of a file that is being made.
std::uint64_t encoder_bytes(FileFormat format) {
  if (format == FileFormat::avif || format == FileFormat::heic) return 40;
  return format == FileFormat::webp ? 16 : 12;
}

struct Cost {
  std::uint64_t peak = 0;      // The most of any one step.
  std::uint64_t kept = 0;      // Files, which are all made before any is written.
  std::uint64_t coded = 0;     // Pixels that are decoded or encoded.
  std::uint64_t inferred = 0;  // Pixels of the model's input.

  void add(std::uint64_t while_made, std::uint64_t file) {
    peak = std::max(peak, while_made);
    kept += file;
  }

  // Ten times what the slowest codec and the slowest model take, or more.
  [[nodiscard]] Footprint total() const {
    return {kAnyPicture + peak + kept, kFirstDeadline + 3e-6 * static_cast<double>(coded) +
                                           60e-6 * static_cast<double>(inferred)};
  }
};

void add_crops(const Image& image, const CropOptions& crop, Cost& cost) {
  const auto [width, height] = image.size();
  for (const CropShape& shape : crop.shapes) {
    const Size box = shape.largest_box(image.size());
    const Size file = crop.pad ? shape.file_size(image.size(), true) : shape.file_size(box);
    const double scale = 1.0 * file.width / box.width;
    const auto side = [&](int length) {
      return static_cast<int>(length * std::min(1.0, crop.zoom ? 4 * scale : scale));
    };
    for (const FileFormat format : crop_formats(image, crop)) {
      const std::uint64_t frames = format == FileFormat::webp ? image.frames() : 1;
      const std::uint64_t pixels = frames * file.area();
      cost.add(image.memory_for({side(width), side(height)}) + pixels * encoder_bytes(format),
               pixels);
      cost.coded += frames * image.size().area() + pixels;
    }
  }
}

}  // namespace

Footprint estimate_footprint(const Predictor& predictor, const Image& image,
                             const Questions& questions, const std::set<Output>& outputs,
                             bool with_crops) {
  const std::uint64_t pixels = image.size().area();
  const Size input = predictor.input_size(image.size());
  Cost cost{.coded = pixels * (1 + outputs.size()), .inferred = input.area()};
  cost.add(image.memory_for(input) + 32 * input.area(), 0);
  for (const Output output : outputs) {
    if (output == Output::overlay) {
      cost.add(image.memory_for(image.size()) + pixels, pixels / 2);
    } else if (output == Output::density || output == Output::mit300) {
      cost.add(4 * pixels, 4 * pixels);
    } else {
      cost.add(pixels, 0);
    }
  }
  if (questions.crop && image.frames() > 1) {
    cost.add(image.memory_for(image.size()) + 3 * input.area() * kSampledFrames, 0);
    cost.coded += image.frames() * pixels;
    cost.inferred *= kSampledFrames;
  }
  if (questions.crop && with_crops) add_crops(image, *questions.crop, cost);
  if (questions.regions && questions.regions->viewport) {
    const ScreenPlan plan = plan_screens(predictor, image.size(), *questions.regions->viewport);
    cost.add(image.memory_for(plan.page) + 32 * plan.input.area(), 0);
    cost.coded += pixels;
    cost.inferred += plan.places.size() * plan.input.area();
  }
  return cost.total();
}

Footprint estimate_footprint(const Image& image, Size wanted) {
  return Cost{.peak = image.memory_for(wanted), .coded = image.size().area()}.total();
}

Admission::Admission(MemoryBudget& budget, Footprint footprint, const std::string& picture) {
  suspend_deadline();
  reservation_.emplace(budget, footprint.bytes, picture);
  set_deadline(footprint.seconds);
}

}  // namespace fovea
