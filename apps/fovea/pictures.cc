#include "pictures.h"

#include <cmath>
#include <fstream>
#include <iostream>
#include <iterator>
#include <utility>

#include "base/fail.h"
#include "base/text.h"
#include "common/progress.h"
#include "fovea/json.h"
#include "io/files.h"
#include "tables/text_file.h"

namespace fovea::cli {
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
  std::string bytes;
  std::string part(std::size_t{1} << 16U, '\0');
  for (std::istream& in = file == "-" ? std::cin : opened; in;) {
    const std::size_t length = in.read(part.data(), std::ssize(part)).gcount();
    require_within(file, bytes.size() + length, limits::kList);
    bytes.append(part, 0, length);
  }
  return decoded(file, std::move(bytes));
}

std::vector<fs::path> listed_in(const std::string& file) {
  const std::string text = read_list(file);
  const bool has_nuls = text.find('\0') != std::string_view::npos;
  std::vector<fs::path> paths;
  for (const std::string_view line : split(text, has_nuls ? std::string_view("\0", 1) : "\r\n")) {
    if (!trimmed(line).empty()) paths.emplace_back(line);
  }
  if (paths.empty())
    fail(ErrorCode::not_found, file, ": the list is empty. Give a path on each line.");
  return paths;
}

Shard shard_of(const std::string& text) {
  constexpr std::string_view kExample = "--shard 0/8";
  const std::vector<double> n = numbers_in(text, "/", 2, kExample);
  if (n[0] != std::floor(n[0]) || n[1] != std::floor(n[1])) {
    fail(ErrorCode::invalid_argument, "there is no shard ", text, ". Write it like ", kExample,
         '.');
  }
  return {static_cast<int>(n[0]), static_cast<int>(n[1])};
}

}  // namespace

void PictureFlags::declare(CLI::App& command) {
  command.add_option("INPUT", inputs, "Pictures, and folders to search for pictures");
  command.add_option("--files-from", files_from,
                     "A file with an input on each line, or - for stdin");
  command.add_option("--shard", shard, "I/N: take only part I of N, counted from 0");
  command.add_flag("--resume", resume, "Pass over the pictures whose outputs are up to date");
  declare_model(command, model);
  declare_limit(command, image);
  declare_memory(command, memory_mb);
  run.declare(command);
}

void PictureFlags::declare_naming(CLI::App& command) {
  declare_overwrite(command, overwrite);
  command.add_flag("--keep-folders", keep_folders,
                   "Name the outputs of listed files by their paths, and not their names alone");
}

int PictureFlags::process(BatchOptions options,
                          const std::function<std::string(const BatchItem&)>& take) const {
  std::vector<fs::path> paths(inputs.begin(), inputs.end());
  if (!files_from.empty()) std::ranges::move(listed_in(files_from), std::back_inserter(paths));
  if (paths.empty())
    fail(ErrorCode::invalid_argument, "there are no pictures. Give an INPUT, or --files-from.");
  options.threads = run.threads;
  options.image = image;
  options.shard = shard_of(shard);
  options.resume = resume;
  options.memory_mb = memory_mb;
  options.overwrite = overwrite;
  options.keep_folders = keep_folders;
  options.supervise = true;

  keep_some_freed_memory();
  Progress progress;
  std::size_t seen = 0;
  std::size_t resumed = 0;
  options.on_item = [&](const BatchItem& item, std::size_t total) {
    const std::string text = item.error || !take ? "" : take(item);
    if (item.error || run.json || !text.empty() || !item.note().empty()) progress.hide();
    if (item.error) complain(item.error->what());
    if (!item.note().empty()) complain(message(item.image, ": ", item.note()));
    std::cout << (run.json ? json_line(item) + '\n' : text);
    flush_results();
    resumed += item.resumed ? 1 : 0;
    progress.show(++seen, total);
  };
  const auto [done, failed, skipped] = predict_files(run.load(model), paths, options);
  progress.hide();
  if (skipped > 0) {
    complain(message(counted(skipped, "picture"), " in the folders for outputs, below ",
                     options.folder,
                     ", skipped. To take those too, choose another output folder."));
  }
  if (!run.json && !options.folder.empty()) {
    std::cout << counted(done - resumed, "picture") << " written to " << printable(options.folder);
    if (resumed > 0) std::cout << "; " << resumed << " up to date";
    if (failed > 0) std::cout << "; " << failed << " failed";
    std::cout << '\n';
  }
  return failed > 0 ? kSomeFailed : kAllDone;
}

}  // namespace fovea::cli
