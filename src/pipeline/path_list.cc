#include "fovea/batch.h"

#include <fstream>
#include <iostream>
#include <utility>
#include "base/fail.h"
#include "base/text.h"
#include "io/files.h"
#include "tables/text_file.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// The list may be a pipe, and may hold NULs, so it is no TextFile.
std::string read_list(const std::string& file) {
  std::ifstream opened;
  if (file != "-") opened.open(file, std::ios::binary);
  if (file != "-" && (!opened || fs::is_directory(file))) {
    fail(ErrorCode::not_found, file, ": this list of pictures cannot be read. Check the path.");
  }
  if (file != "-" && fs::is_regular_file(file)) require_within(file, limits::kList);
  return decode_text(file, read_stream(file == "-" ? std::cin : opened, file, limits::kList),
                     {.name = ""});
}

}  // namespace

std::vector<fs::path> read_path_list(const std::string& file) {
  const std::string text = read_list(file);
  const bool has_nuls = text.contains('\0');
  std::vector<fs::path> paths;
  for (const std::string_view line : split(text, has_nuls ? std::string_view("\0", 1) : "\r\n")) {
    if (!trim(line).empty()) paths.emplace_back(line);
  }
  if (paths.empty())
    fail(ErrorCode::not_found, file, ": the list is empty. Give a path on each line.");
  return paths;
}

Shard Shard::parse(std::string_view text) {
  const std::vector<double> n = parse_numbers(text, "/", 2);
  if (n.empty() || n[0] != std::floor(n[0]) || n[1] != std::floor(n[1]))
    fail_to_parse(text, "a shard. Give I/N in whole numbers, as in 0/8");
  return {static_cast<int>(n[0]), static_cast<int>(n[1])};
}

}  // namespace fovea
