#include "pictures.h"

#include <iostream>
#include <iterator>

#include <format>
#include "common/progress.h"
#include "fovea/json.h"

namespace fovea::cli {

namespace fs = std::filesystem;

void PictureFlags::declare(CLI::App& command) {
  command.add_option("INPUT", inputs, "Pictures, and folders to search for pictures");
  command.add_option("--files-from", files_from,
                     "A file with an input on each line, or - for stdin");
  command.add_option("--shard", shard, "I/N: take only part I of N, counted from 0");
  command.add_flag("--resume", resume, "Skip the pictures whose outputs are up to date");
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

BatchOptions PictureFlags::complete(BatchOptions options) const {
  options.threads = run.threads;
  options.image = image;
  options.shard = Shard::parse(shard);
  options.resume = resume;
  options.memory_mb = memory_mb;
  options.overwrite = overwrite;
  options.keep_folders = keep_folders;
  options.supervise = true;
  return options;
}

void PictureFlags::report(const BatchItem& item, const std::string& text) const {
  if (item.error) complain(item.error->what());
  if (!item.note().empty()) complain(item.image.string() + ": " + item.note());
  std::cout << (run.json ? json_line(item) + '\n' : text);
  flush_results();
}

int PictureFlags::process(BatchOptions options,
                          const std::function<std::string(const BatchItem&)>& take) const {
  std::vector<fs::path> paths(inputs.begin(), inputs.end());
  if (!files_from.empty()) std::ranges::move(read_path_list(files_from), std::back_inserter(paths));
  if (paths.empty()) refuse_call("there are no pictures. Give an INPUT, or --files-from.");
  options = complete(std::move(options));

  keep_some_freed_memory();
  Progress progress;
  std::size_t seen = 0;
  std::size_t resumed = 0;
  options.on_item = [&](const BatchItem& item, std::size_t total) {
    const std::string text = item.error || !take ? "" : take(item);
    if (item.error || run.json || !text.empty() || !item.note().empty()) progress.hide();
    report(item, text);
    resumed += item.resumed ? 1 : 0;
    progress.show(++seen, total);
  };
  const auto [done, failed, skipped] = predict_files(run.load(model), paths, options);
  progress.hide();
  if (skipped > 0) {
    complain(
        std::format("{} in the folders for outputs, below {}, skipped. To take those too, choose "
                    "another output folder.",
                    counted(skipped, "picture"), options.folder.string()));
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
