#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "attention/region_index.h"
#include "fovea/batch.h"
#include "image/inputs.h"

// What a batch will read and write.
namespace fovea {

// This shard's pictures. Throws Error for a wrong call, and otherwise makes the output folder.
std::vector<Input> plan_batch(const std::vector<std::filesystem::path>& arguments,
                              const BatchOptions& options);

// Gives each picture the batch's questions, less the regions of other pictures.
class OwnQuestions {
 public:
  explicit OwnQuestions(Questions all);

  [[nodiscard]] Questions of(const Input& input) const;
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
std::filesystem::path path_of(Output output, const Input& input, const BatchOptions& options);
std::filesystem::path path_of(const CropShape& shape, FileFormat format, const Input& input,
                              const BatchOptions& options);

// The error, saying which picture it is about.
Error about(const std::filesystem::path& file, const Error& error);

}  // namespace fovea
