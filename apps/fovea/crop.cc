#include <unistd.h>

#include <algorithm>
#include <format>
#include <memory>
#include <ranges>

#include "pictures.h"

namespace fovea::cli {
namespace {

struct CropFlags {
  std::string output;
  std::vector<std::string> keep;
  std::vector<std::string> formats;
  std::string background;
  bool no_enlarge = false;
  CropOptions crop;
  PictureFlags pictures;
};

CropOptions read_options(const CropFlags& flags) {
  CropOptions crop = flags.crop;
  if (crop.shapes.empty()) {
    refuse_call("there is no shape to crop to. Give --aspect W:H or --size WxH.");
  }
  for (CropShape& shape : crop.shapes) shape.enlarges = !flags.no_enlarge;
  for (const std::string& box : flags.keep) crop.keep.push_back(parse_box(box));
  for (const std::string& name : flags.formats) {
    if (const FileFormat format = parse_file_format(name);
        !std::ranges::contains(crop.formats, format))
      crop.formats.push_back(format);
  }
  if (!flags.background.empty() && flags.background != "blur")
    crop.save.background = parse_colour(flags.background);
  return crop;
}

std::string describe_boxes(const BatchItem& item, const CropOptions& options) {
  std::string lines;
  for (const auto& [crop, shape] : std::views::zip(item.crops, options.shapes)) {
    lines += std::format("{}  {}  box {}  {:.0f}% of attention  object-position: {}{}{}\n",
                         printable(item.image), shape.name(), to_string(crop.box),
                         100 * crop.attention, crop.css(), crop.is_cut ? "  cuts a subject" : "",
                         crop.is_padded ? "  padded" : "");
  }
  return lines;
}

int crop_one(const CropFlags& flags, const CropOptions& crop) {
  const PictureFlags& pictures = flags.pictures;
  if (std::error_code missing; pictures.inputs.size() != 1 || !pictures.files_from.empty() ||
                               std::filesystem::is_directory(pictures.inputs.front(), missing)) {
    refuse_call(
        "standard input, standard output and -o FILE are for one picture. For several, give their "
        "paths and a "
        "folder.");
  }
  if (!flags.output.empty() && !names_one_file(flags.output))
    refuse_call("a picture from standard input has no name. Give -o a file's name, or -.");
  if (pictures.resume || pictures.shard != "0/1" || pictures.keep_folders)
    refuse_call(
        "--resume, --shard and --keep-folders are for a folder of outputs. Leave them out.");
  if (flags.output == "-" && pictures.run.json)
    refuse_call("standard output cannot take both the picture and --json. Give -o a file's name.");
  if (flags.output == "-" && isatty(STDOUT_FILENO) != 0)
    refuse_call("standard output is a terminal. Redirect it, or give -o a file's name.");
  const BatchItem item =
      crop_file(pictures.run.load(pictures.model), pictures.inputs.front(), flags.output,
                pictures.complete({.folder = {}, .questions = {.crop = crop}}));
  pictures.report(item, flags.output.empty() ? describe_boxes(item, crop) : "");
  return item.error ? kSomeFailed : kAllDone;
}

int crop(const CropFlags& flags) {
  const CropOptions crop = read_options(flags);
  if (names_one_file(flags.output) || std::ranges::contains(flags.pictures.inputs, "-"))
    return crop_one(flags, crop);
  return flags.pictures.process(
      {.folder = flags.output, .outputs = {}, .questions = {.crop = crop}},
      [&](const BatchItem& item) {
        return flags.output.empty() ? describe_boxes(item, crop) : "";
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
            "WxH, Wx or xH: a shape, scaled to just this size. Repeat or mix these two");
  command.add_option("-o,--output", flags->output,
                     "A folder, one picture's file, or - for stdout [none]");
  command.add_flag("--zoom", flags->crop.zoom, "Close in on the subject");
  command.add_option("--keep", flags->keep, "X,Y,W,H: what must stay in. May be repeated")
      ->allow_extra_args(false);
  CLI::Option* pad = command.add_flag("--pad", flags->crop.pad,
                                      "Where a shape would cut the subject, pad instead");
  command
      .add_option("--background", flags->background,
                  "Of padding: blur, white, black or RRGGBB [blur]")
      ->needs(pad);
  command.add_flag("--no-enlarge", flags->no_enlarge, "Make no file larger than its box");
  command
      .add_option("--format", flags->formats,
                  "jpg, png, webp, tif, avif or heic, or a list [the input's]")
      ->delimiter(',')
      ->allow_extra_args(false);
  SaveOptions& save = flags->crop.save;
  command.add_option("--quality", save.quality, "1 to 100 [75 if scaled, else 88; AVIF 50 or 70]")
      ->check(CLI::Range(1, 100));
  command.add_flag("--progressive", save.progressive, "Write progressive JPEG and interlaced PNG");
  command.add_flag("--lossless", save.lossless, "Lose nothing in encoding. A JPEG becomes a PNG");
  command.add_flag("--strip", save.strip, "Leave out the creator and the copyright");
  flags->pictures.declare_naming(command);
  flags->pictures.declare(command);
  command.footer(
      "Examples:\n  fovea crop photos/ --aspect 9:16 --size 256x256 -o crops\n"
      "  fovea crop - --size 800x --format webp -o - < photo.jpg > small.webp");
  return [flags] { return crop(*flags); };
}

}  // namespace fovea::cli
