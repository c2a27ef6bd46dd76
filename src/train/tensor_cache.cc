#include "train/tensor_cache.h"

#include <system_error>
#include <utility>

#include "io/files.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

Tensor decode(const std::string& bytes) {
  return std::move(decode_safetensors(bytes).tensors.at("values"));
}

}  // namespace

// Another run may be using the same folder, so any file may vanish at any time.
TensorCache::TensorCache(fs::path folder, std::uint64_t budget_bytes)
    : folder_(std::move(folder)), budget_(budget_bytes) {
  std::error_code missing;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(folder_, missing)) {
    if (file.path().extension() != ".safetensors") continue;
    const std::uint64_t bytes = file.file_size(missing);
    if (missing) continue;
    sizes_[file.path()] = bytes;
    total_ += bytes;
    oldest_first_.emplace(file.last_write_time(missing), file.path());
  }
}

Tensor TensorCache::get(const fs::path& name, Storage storage,
                        const std::function<Tensor()>& compute) {
  const fs::path file = folder_ / name;
  try {
    const std::string bytes = read_file(file);
    Tensor cached = decode(bytes);
    std::error_code missing;
    if (claim(file, bytes.size())) {
      fs::last_write_time(file, fs::file_time_type::clock::now(), missing);
    } else {
      fs::remove(file, missing);
    }
    return cached;
  } catch (const Error&) {  // It is missing or damaged.
    const std::string bytes = encode_safetensors({{}, {{"values", compute()}}}, storage);
    if (claim(file, bytes.size())) write_file(file, bytes);
    return decode(bytes);
  }
}

bool TensorCache::claim(const fs::path& file, std::uint64_t bytes) {
  const std::scoped_lock lock(mutex_);
  if (claimed_.contains(file)) return true;
  total_ -= std::exchange(sizes_[file], 0);
  while (total_ + bytes > budget_ && !oldest_first_.empty()) {
    const fs::path oldest = oldest_first_.extract(oldest_first_.begin()).mapped();
    if (oldest == file || claimed_.contains(oldest)) continue;
    std::error_code missing;
    fs::remove(oldest, missing);
    total_ -= std::exchange(sizes_[oldest], 0);
  }
  if (total_ + bytes > budget_) return false;
  total_ += bytes;
  claimed_.insert(file);
  return true;
}

}  // namespace fovea
