// One picture to one file, with no folder and so no journal.
#include <iostream>
#include <utility>

#include "base/fail.h"
#include "codecs/format.h"
#include "fovea/footprint.h"
#include "fovea/machine.h"
#include "fovea/supervisor.h"
#include "io/files.h"
#include "pipeline/batch_worker.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

CropOptions options_for(const fs::path& input, const fs::path& output,
                        const BatchOptions& options) {
  CropOptions crop = options.questions.crop.value_or(CropOptions());
  if (output.empty()) return crop;
  if (crop.shapes.size() > 1 || crop.formats.size() > 1) {
    fail(ErrorCode::invalid_argument, output,
         ": is one file, so it takes one shape and one format. Give a folder for more.");
  }
  if (output != "-") {
    const FileFormat named = parse_file_format(output.extension().string().erase(0, 1));
    if (!crop.formats.empty() && crop.formats.front() != named) {
      fail(ErrorCode::invalid_argument, output, ": its extension is not that of ", option("format"),
           ". Leave that out.");
    }
    crop.formats = {named};
  }
  if (std::error_code missing; output != "-" && fs::equivalent(input, output, missing))
    fail(ErrorCode::invalid_argument, output, ": is the input. Choose another name.");
  return crop;
}

void write_output(const fs::path& output, const std::string& bytes, bool overwrite) {
  if (output == "-") {
    if (!std::cout.write(bytes.data(), std::ssize(bytes)).flush())
      fail_to_write("standard output", {errno, std::generic_category()});
    return;
  }
  std::error_code missing;
  if (!overwrite && fs::exists(fs::symlink_status(output, missing)) &&
      (!fs::is_regular_file(output, missing) || read_file(output, bytes.size() + 1) != bytes)) {
    fail(ErrorCode::write_failed, "its output would replace ", output,
         ". Choose another name, or add ", option("overwrite"), '.');
  }
  write_file(output, bytes);
}

}  // namespace

bool names_one_file(const fs::path& output) {
  std::error_code missing;
  return output == "-" || (has_picture_extension(output) && !fs::is_directory(output, missing));
}

BatchItem crop_file(const Predictor& predictor, const fs::path& input, const fs::path& output,
                    const BatchOptions& options) {
  const CropOptions crop = options_for(input, output, options);
  const Questions questions{.crop = crop};
  MemoryBudget budget(options.memory_mb);
  try {
    std::string piped = input == "-" ? read_stream(std::cin, "-", limits::kPipedPicture) : "";
    // The analysis, and then the file.
    const auto work = [&] {
      const Image image = input == "-" ? Image::from_bytes(std::move(piped), "-", options.image)
                                       : Image::open(input, options.image);
      questions.check(input, image.size());
      const Admission admission(
          budget, estimate_footprint(predictor, image, questions, {}, !output.empty()), input);
      const Analysis analysis =
          analyse(predictor, image, input, questions, {.threads = options.threads}).analysis;
      Message parts = PictureResult{analysis}.encode();
      parts.push_back(output.empty()
                          ? ""
                          : encode_crop(image, analysis.crops.front(), crop.shapes.front(),
                                        crop_formats(image, crop).front(), crop.save));
      return parts;
    };
    const Message parts =
        options.supervise
            ? Supervisor(1, [&](const Message&, const auto& reply) { reply(work()); }).run({""})
            : work();
    BatchItem item{PictureResult::decode({parts.begin(), parts.end() - 1}).analysis, input};
    if (output.empty()) return item;
    write_output(output, parts.back(), options.overwrite);
    item.crops.front().outputs = {item.crops.front().output = output};
    return item;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::invalid_argument) throw prefix_with_file(input, error);
    return {{}, input, prefix_with_file(input, error)};
  }
}

}  // namespace fovea
