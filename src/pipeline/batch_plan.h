// What a batch will read and write.
#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "attention/region_index.h"
#include "fovea/batch.h"
#include "pipeline/inputs.h"

namespace fovea {

// Those of every shard, before name_outputs(). This and the next few throw Error for a wrong call.
FoundInputs find_batch_inputs(const std::vector<std::filesystem::path>& arguments,
                              const BatchOptions& options);
void refuse_to_overwrite_inputs(const std::vector<Input>& inputs, const BatchOptions& options);
// A box that suits no picture is a wrong call. One that suits only some fails for the others.
void check_boxes(const std::vector<Input>& inputs, const Questions& questions,
                 const std::function<Size(std::size_t input)>& read_size);
void make_output_folder(const std::filesystem::path& folder);

// The indices of its inputs, by a hash of their relative paths. Call it before name_outputs().
std::vector<std::size_t> select_shard(const std::vector<Input>& inputs, Shard shard);

// Gives each picture the batch's questions, less the regions of other pictures.
class QuestionsByInput {
 public:
  explicit QuestionsByInput(Questions all);

  [[nodiscard]] Questions for_input(const Input& input) const;
  // Throws Error for a region that is for none of `inputs`.
  void require_pictures(const std::vector<Input>& inputs) const;

 private:
  std::vector<NamedBox> regions_;
  RegionIndex index_;
  Questions common_;
};

// The folders below the output folder that hold outputs.
std::vector<std::filesystem::path> output_trees(const BatchOptions& options);

std::span<const CropShape> crop_shapes(const BatchOptions& options);  // Those that get files.
std::filesystem::path output_path(Output output, const Input& input, const BatchOptions& options);
std::filesystem::path output_path(const CropShape& shape, FileFormat format, const Input& input,
                                  const BatchOptions& options);

// The error, saying which picture it is about.
Error prefix_with_file(const std::filesystem::path& file, const Error& error);

}  // namespace fovea
