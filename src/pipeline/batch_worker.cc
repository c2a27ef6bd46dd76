#include "pipeline/batch_worker.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <ranges>
#include <utility>

#include "base/fail.h"
#include "fovea/footprint.h"
#include "io/crc.h"
#include "io/json.h"
#include "pipeline/analysis_json.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// All that outputs depend on, beside their picture.
std::string describe_settings(const Predictor& predictor, const BatchOptions& options) {
  std::string settings = predictor.fingerprint();
  for (const Output output : options.outputs) settings += message(' ', to_string(output));
  if (const std::optional<CropOptions>& crop = options.questions.crop) {
    for (const CropShape& shape : crop->shapes)
      settings += message(' ', shape.name(), shape.is_size, shape.enlarges);
    for (const Box box : crop->keep) settings += ' ' + to_string(box);
    for (const FileFormat format : crop->formats) settings += message(' ', extension_of(format));
    const auto& [quality, progressive, lossless, strip, background] = crop->save;
    settings += message(' ', crop->zoom, crop->pad, progressive, lossless, strip, quality);
    if (background) settings += nlohmann::json(*background).dump();
  }
  return settings;
}

// Of their sizes and times, in whole seconds, which is all that some copies keep.
std::uint64_t stamp_outputs(const BatchItem& item) {
  std::string text;
  const auto add = [&](const fs::path& file) {
    const FileState state(file);
    text += message(state.bytes, ' ', state.modified / std::chrono::seconds(1), ' ');
  };
  for (const auto& [output, file] : item.outputs) add(file);
  for (const Crop& crop : item.crops) std::ranges::for_each(crop.outputs, add);
  return crc64(text);
}

// What the journal keeps of a finished picture.
struct ResumeState {
  Analysis analysis = {};
  std::vector<FileFormat> crop_formats = {};
  std::uint64_t outputs = 0;  // By stamp_outputs().
  std::int64_t changed = 0;   // The picture's ctime, which no tool can put back.

  [[nodiscard]] std::string encode() const {
    return nlohmann::json::array({analysis, crop_formats, outputs, changed}).dump();
  }

  static std::optional<ResumeState> decode(const std::string& text) try {
    const nlohmann::json json = parse_json(text);
    return ResumeState{json.at(0), json.at(1), json.at(2), json.at(3)};
  } catch (const std::exception&) {
    return std::nullopt;
  }
};

// A copy with its times kept has another ctime, and so has a file that was rewritten in disguise.
std::optional<PictureResult> resume(const Journal::Record& record, const Input& input,
                                    const FileState& state, const BatchOptions& options) {
  const std::optional<ResumeState> saved = ResumeState::decode(record.result);
  if (!saved) return std::nullopt;
  PictureResult result{saved->analysis, saved->crop_formats, true};
  if (saved->outputs != stamp_outputs(describe_item(result, input, options))) return std::nullopt;
  if (saved->changed != state.changed.count() && record.content != file_crc64(input.file))
    return std::nullopt;
  return result;
}

}  // namespace

// In CBOR, which takes names that are not UTF-8.
Message PictureResult::encode() const {
  Message parts = {{}, figure};
  nlohmann::json::to_cbor(nlohmann::json::array({analysis, crop_formats, was_resumed}), parts[0]);
  return parts;
}

PictureResult PictureResult::decode(Message parts) {
  const nlohmann::json json = nlohmann::json::from_cbor(parts.at(0));
  return {json.at(0), json.at(1), json.at(2), std::move(parts.at(1))};
}

BatchItem describe_item(PictureResult result, const Input& input, const BatchOptions& options) {
  BatchItem item{std::move(result.analysis), input.file};
  item.resumed = result.was_resumed;
  item.figure = std::move(result.figure);
  for (const Output output : options.outputs)
    item.outputs[output] = output_path(output, input, options);
  for (std::size_t i = 0; const CropShape& shape : crop_shapes(options)) {
    Crop& crop = item.crops.at(i++);
    for (const FileFormat format : result.crop_formats)
      crop.outputs.push_back(output_path(shape, format, input, options));
    crop.output = crop.outputs.at(0);
  }
  return item;
}

BatchWorker::BatchWorker(const Predictor& predictor, const BatchOptions& options, Journal& journal,
                         int threads)
    : predictor_(predictor),
      options_(options),
      journal_(journal),
      threads_(threads),
      questions_(options.questions),
      settings_(describe_settings(predictor, options)),
      budget_(options.memory_mb) {}

PictureResult BatchWorker::process(const Input& input) {
  if (options_.folder.empty()) return compute(input, Image::open(input.file, options_.image), {});

  const FileState state(input.file);  // First, so that a change from now on is noticed.
  const std::uint64_t stamp = crc64(message(settings_, ' ', input.source, ' ', input.name, ' ',
                                            state.bytes, ' ', state.modified.count()));
  const bool can_resume = !options_.questions.regions;
  if (const Journal::Record* earlier = journal_.find_finished(stamp);
      earlier != nullptr && options_.resume && can_resume) {
    if (std::optional<PictureResult> result = resume(*earlier, input, state, options_))
      return std::move(*result);
  }

  const Image image = Image::open(input.file, options_.image);
  Journal::Record record;
  PictureResult result = compute(input, image, [&](const Journal::Files& files) {
    record = journal_.write_outputs(input, file_crc64(input.file), files, options_.overwrite);
  });
  if (!can_resume || FileState(input.file).changed != state.changed) return result;
  record.stamp = stamp;
  record.result =
      ResumeState{result.analysis, result.crop_formats,
                  stamp_outputs(describe_item(result, input, options_)), state.changed.count()}
          .encode();
  journal_.append(std::move(record));
  return result;
}

PictureResult BatchWorker::compute(const Input& input, const Image& image,
                                   const std::function<void(const Journal::Files&)>& write) {
  const Questions questions = questions_.for_input(input);
  questions.check(input.file, image.size());
  const Admission admission(
      budget_,
      estimate_footprint(predictor_, image, questions, options_.outputs, static_cast<bool>(write)),
      input.file);
  auto [prediction, analysis] =
      analyse(predictor_, image, input.file, questions, {.threads = threads_});
  const CropOptions crop_options = questions.crop.value_or(CropOptions());
  PictureResult result{std::move(analysis), crop_formats(image, crop_options)};
  const BatchItem item = describe_item(result, input, options_);
  if (options_.figures) result.figure = regions_figure(item, prediction, image);
  // All are made before any is written, so that a picture that fails leaves nothing.
  Journal::Files files;
  for (const auto& [output, path] : item.outputs)
    files[path] = encode_output(output, predictor_, prediction, image);
  for (std::size_t i = 0; const CropShape& shape : crop_shapes(options_)) {
    const Crop& crop = item.crops[i++];
    for (const auto& [path, format] : std::views::zip(crop.outputs, result.crop_formats))
      files[path] = encode_crop(image, crop, shape, format, crop_options.save);
  }
  if (write) write(files);
  return result;
}

}  // namespace fovea
