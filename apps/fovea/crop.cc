#include <format>
#include <memory>

#include "pictures.h"

namespace fovea::cli {
namespace {

struct CropFlags {
  std::string folder;
  std::vector<std::string> keep;
  std::string format;
  CropOptions crop;
  PictureFlags pictures;
};

int crop(const CropFlags& flags) {
  CropOptions crop = flags.crop;
  if (crop.shapes.empty()) {
    refuse_call("there is no shape to crop to. Give --aspect W:H or --size WxH.");
  }
  for (const std::string& box : flags.keep) crop.keep.push_back(parse_box(box));
  if (!flags.format.empty()) crop.format = parse_file_format(flags.format);
  return flags.pictures.process(
      {.folder = flags.folder, .outputs = {}, .questions = {.crop = crop}},
      [&](const BatchItem& item) {
        std::string lines;
        for (std::size_t i = 0; i < item.crops.size() && flags.folder.empty(); ++i) {
          const Crop& own = item.crops[i];
          lines += std::format("{}  {}  box {}  {:.0f}% of attention  object-position: {}\n",
                               printable(item.image), crop.shapes[i].name(), to_string(own.box),
                               100 * own.attention, own.css());
        }
        return lines;
      });
}

}  // namespace

Action declare_crop(CLI::App& command) {
  const auto flags = std::make_shared<CropFlags>();
  // Each is taken as it is parsed, so that the crops follow the command line.
  const auto add_shape = [&](const char* name, CropShape (*parse)(std::string_view),
                             const char* purpose) {
    const auto add = [shapes = &flags->crop.shapes, parse](const std::string& text) {
      shapes->push_back(parse(text));
    };
    command.add_option_function<std::string>(name, add, purpose)->trigger_on_parse();
  };
  add_shape("--aspect", CropShape::aspect, "W:H: a shape, at the picture's own resolution");
  add_shape("--size", CropShape::size,
            "WxH: a shape, scaled to just this size. Repeat or mix these two");
  command.add_option("-o,--output", flags->folder, "The folder to write cropped files into [none]");
  command.add_flag("--zoom", flags->crop.zoom, "Close in on the subject");
  command.add_option("--keep", flags->keep, "X,Y,W,H: what must stay in. May be repeated")
      ->allow_extra_args(false);
  command.add_option("--format", flags->format, "jpg, png, webp, tif, avif or heic [the input's]");
  flags->pictures.declare_naming(command);
  flags->pictures.declare(command);
  command.footer("Example:\n  fovea crop photos/ --aspect 9:16 --size 256x256 -o crops");
  return [flags] { return crop(*flags); };
}

}  // namespace fovea::cli
