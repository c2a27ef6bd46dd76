#include "pipeline/batch_plan.h"

#include <algorithm>
#include <array>
#include <string>
#include <system_error>
#include <utility>

#include "base/fail.h"
#include "base/names.h"
#include "codecs/format.h"
#include "io/files.h"
#include "net/digest.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// In the order of the enumerators.
constexpr auto kNames =
    std::to_array<std::string_view>({"map", "overlay", "density", "mask", "mit300"});
constexpr auto kExtensions = std::to_array({".png", ".jpg", ".npy", ".png", ".npy"});

void check_options(const BatchOptions& options) {
  if (options.folder.empty() && !options.outputs.empty())
    fail(ErrorCode::invalid_argument, "Give a folder for the outputs.");
  if (!(options.image.max_megapixels > 0)) {
    fail(ErrorCode::invalid_argument, "the limit is ", options.image.max_megapixels,
         " megapixels. Give one above 0.");
  }
  if (const auto [index, count] = options.shard; index < 0 || index >= count) {
    fail(ErrorCode::invalid_argument, "there is no shard ", index, '/', count,
         ". Give I/N, with I from 0 to N - 1.");
  }
  std::map<std::string, bool> kinds;
  for (const CropShape& shape : crop_shapes(options)) {
    if (kinds.emplace(shape.name(), shape.is_size).first->second == shape.is_size) continue;
    fail(ErrorCode::invalid_argument, "an aspect and a size would share the folder ", shape.name(),
         ". Write the aspect in other numbers.");
  }
}

// The folder that holds all the files that were named by absolute paths. Each machine may have its
// own name for it.
fs::path common_folder(const std::vector<Input>& inputs) {
  std::optional<fs::path> common;
  for (const Input& input : inputs) {
    if (!input.is_argument || !input.file.starts_with('/')) continue;
    const fs::path folder = fs::path(input.file).lexically_normal().parent_path();
    if (!common) common = folder;
    while (*folder.lexically_relative(*common).begin() == "..") common = common->parent_path();
  }
  return common.value_or("/");
}

}  // namespace

QuestionsByInput::QuestionsByInput(Questions all)
    : regions_(all.regions ? std::exchange(all.regions->regions, {}) : std::vector<NamedBox>()),
      index_(regions_),
      common_(std::move(all)) {}

Questions QuestionsByInput::for_input(const Input& input) const {
  Questions own = common_;
  if (!own.regions) return own;
  for (const std::size_t place : index_.find(input.file))
    own.regions->regions.push_back(regions_[place]);
  return own;
}

void QuestionsByInput::require_pictures(const std::vector<Input>& inputs) const {
  std::vector<bool> used(regions_.size());
  for (const Input& input : inputs) {
    for (const std::size_t place : index_.find(input.file)) used[place] = true;
  }
  for (std::size_t i = 0; i < regions_.size(); ++i) {
    if (used[i]) continue;
    fail(ErrorCode::invalid_argument, "the region ", regions_[i].name, " is for ",
         regions_[i].image,
         ", which is not among the pictures. Correct the name, or add that picture.");
  }
}

std::vector<fs::path> output_trees(const BatchOptions& options) {
  std::vector<fs::path> trees;
  if (options.folder.empty()) return trees;
  for (const std::string_view name : kNames) trees.push_back(options.folder / name);
  for (const CropShape& shape : crop_shapes(options))
    trees.push_back(options.folder / shape.name());
  return trees;
}

std::string_view to_string(Output output) { return kNames.at(static_cast<std::size_t>(output)); }

Output parse_output(std::string_view name) { return parse_name<Output>(kNames, name, "output"); }

std::span<const CropShape> crop_shapes(const BatchOptions& options) {
  if (!options.questions.crop || options.folder.empty()) return {};
  return options.questions.crop->shapes;
}

fs::path output_path(Output output, const Input& input, const BatchOptions& options) {
  return options.folder / to_string(output) /
         (input.name + kExtensions.at(static_cast<std::size_t>(output)));
}

fs::path output_path(const CropShape& shape, FileFormat format, const Input& input,
                     const BatchOptions& options) {
  return options.folder / shape.name() / message(input.name, '.', extension_of(format));
}

Error prefix_with_file(const fs::path& file, const Error& error) {
  return std::string_view(error.what()).starts_with(file.string())
             ? error
             : Error(error.code(), message(file, ": ", error.what()));
}

FoundInputs find_batch_inputs(const std::vector<fs::path>& arguments, const BatchOptions& options) {
  check_options(options);
  std::vector<fs::path> skipped = output_trees(options);
  if (!options.folder.empty()) skipped.push_back(options.folder);
  FoundInputs found = find_inputs(arguments, {options.folder, skipped, options.keep_folders});
  if (found.inputs.empty()) {
    fail(ErrorCode::not_found, comma_separated(arguments), ": no pictures here. Give ",
         kReadableFormats, " files.");
  }
  return found;
}

std::vector<std::size_t> select_shard(const std::vector<Input>& inputs, Shard shard) {
  const fs::path common = shard.count > 1 ? common_folder(inputs) : fs::path();
  const auto find_shard = [&](const Input& input) {
    fs::path relative = fs::path(input.is_argument ? input.file : input.name).lexically_normal();
    if (relative.is_absolute()) relative = relative.lexically_relative(common);
    return std::stoull(sha256_hex(relative.native()).substr(0, 15), nullptr, 16) % shard.count;
  };
  std::vector<std::size_t> own;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (shard.count == 1 || std::cmp_equal(find_shard(inputs[i]), shard.index)) own.push_back(i);
  }
  return own;
}

void check_boxes(const std::vector<Input>& inputs, const Questions& questions,
                 const std::function<Size(std::size_t)>& read_size) {
  if (!questions.regions && (!questions.crop || questions.crop->keep.empty())) {
    questions.check({}, {1, 1});  // No picture need be opened.
    return;
  }
  const QuestionsByInput own(questions);
  if (questions.regions) own.require_pictures(inputs);
  std::optional<Error> first;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Input& input = inputs[i];
    try {
      own.for_input(input).check(input.file, read_size(i));
      return;
    } catch (const Error& error) {
      if (!first && error.code() == ErrorCode::invalid_argument)
        first = prefix_with_file(input.file, error);
    }
  }
  if (first) throw Error(*first);
}

void refuse_to_overwrite_inputs(const std::vector<Input>& inputs, const BatchOptions& options) {
  EntryPaths entry_path;
  std::set<std::string> read;
  for (const Input& input : inputs) {
    std::error_code missing;
    read.insert(entry_path(input.file));
    if (fs::is_symlink(input.file, missing)) read.insert(fs::canonical(input.file, missing));
  }
  for (const Input& input : inputs) {
    const auto check = [&](const fs::path& path) {
      if (!read.contains(entry_path(path))) return;
      fail(ErrorCode::invalid_argument, path,
           ": is an input, and would be replaced by an output of ", input.file,
           ". Choose another output folder.");
    };
    for (const Output output : options.outputs) check(output_path(output, input, options));
    for (const CropShape& shape : crop_shapes(options)) {
      // Which format it will have is not known until it is opened.
      for (const FileFormat format : kFileFormats)
        check(output_path(shape, format, input, options));
    }
  }
}

void make_output_folder(const fs::path& folder) try {
  make_folder(folder);
} catch (const Error& error) {
  if (error.code() == ErrorCode::disk_full) throw;
  throw Error(ErrorCode::invalid_argument, error.what());
}

}  // namespace fovea
