// The bytes for each pixel are rounded up from measured peaks. bench/memory.py checks the whole.
#include "predict/footprint.h"

#include <algorithm>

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

  void add(std::uint64_t while_made, std::uint64_t file) {
    passing = std::max(passing, while_made);
    kept += file;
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
  }
}

}  // namespace

std::uint64_t footprint(const Predictor& predictor, const Image& image, const Questions& questions,
                        const std::set<Output>& outputs, bool with_crops) {
  const std::uint64_t pixels = image.size().area();
  const Size input = predictor.input_size(image.size());
  Need need;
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
  return kAnyPicture + need.passing + need.kept;
}

}  // namespace fovea
