// The bytes for each pixel are rounded up from measured peaks. bench/memory.py checks the whole.
#include "pipeline/footprint.h"

#include <algorithm>

#include "pipeline/worker_process.h"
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

struct Need {
  std::uint64_t passing = 0;  // The most of any one step.
  std::uint64_t kept = 0;     // Files, which are all made before any is written.
  std::uint64_t coded = 0;    // Pixels that are decoded or encoded.
  std::uint64_t seen = 0;     // Pixels of the model's input.

  void add(std::uint64_t while_made, std::uint64_t file) {
    passing = std::max(passing, while_made);
    kept += file;
  }

  // Ten times what the slowest codec and the slowest model take, or more.
  [[nodiscard]] Footprint total() const {
    return {kAnyPicture + passing + kept, WorkerProcess::kFirstSeconds +
                                              3e-6 * static_cast<double>(coded) +
                                              60e-6 * static_cast<double>(seen)};
  }
};

void add_crops(const Image& image, const CropOptions& crop, Need& need) {
  const auto [width, height] = image.size();
  for (const CropShape& shape : crop.shapes) {
    const double across = std::min<double>(width, height * shape.width / shape.height);
    const double scale = shape.is_size ? shape.width / across : 1;
    const auto pixels =
        static_cast<std::uint64_t>(scale * across * scale * across * shape.height / shape.width);
    const auto side = [&](int length) {
      return static_cast<int>(length * std::min(1.0, crop.zoom ? 4 * scale : scale));
    };
    need.add(image.memory_for({side(width), side(height)}) +
                 pixels * encoder_bytes(crop.format.value_or(image.format())),
             pixels);
    need.coded += image.size().area() + pixels;
  }
}

}  // namespace

Footprint footprint(const Predictor& predictor, const Image& image, const Questions& questions,
                    const std::set<Output>& outputs, bool with_crops) {
  const std::uint64_t pixels = image.size().area();
  const Size input = predictor.input_size(image.size());
  Need need{.coded = pixels * (1 + outputs.size()), .seen = input.area()};
  need.add(image.memory_for(input) + 32 * input.area(), 0);
  for (const Output output : outputs) {
    if (output == Output::overlay) {
      need.add(image.memory_for(image.size()) + pixels, pixels / 2);
    } else if (output == Output::density || output == Output::mit300) {
      need.add(4 * pixels, 4 * pixels);
    } else {
      need.add(pixels, 0);
    }
  }
  if (questions.crop && with_crops) add_crops(image, *questions.crop, need);
  if (questions.regions && questions.regions->viewport) {
    const ScreenPlan plan = plan_screens(predictor, image.size(), *questions.regions->viewport);
    need.add(image.memory_for(plan.page) + 32 * plan.input.area(), 0);
    need.coded += pixels;
    need.seen += plan.places.size() * plan.input.area();
  }
  return need.total();
}

Footprint footprint(const Image& image, Size wanted) {
  return Need{.passing = image.memory_for(wanted), .coded = image.size().area()}.total();
}

Reservation::Reservation(MemoryBudget& budget, Footprint footprint, const std::string& picture) {
  suspend_deadline();
  share_.emplace(budget, footprint.bytes, picture);
  set_deadline(footprint.seconds);
}

}  // namespace fovea
