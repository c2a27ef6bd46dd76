#include <iostream>
#include <memory>
#include <nlohmann/json.hpp>

#include "cli/command.h"
#include "cli/progress.h"
#include "fovea/batch.h"

namespace fovea::cli {
namespace {

struct Flags {
  std::vector<std::string> inputs;
  std::string folder;
  std::vector<std::string> write = {"map", "overlay"};
  std::string model;
  ImageOptions image;
  RunFlags run;
};

nlohmann::ordered_json to_json(const BatchItem& item) {
  nlohmann::ordered_json line = {{"image", item.image.string()}};
  if (item.error) {
    line["error"] = item.error->what();
    line["code"] = to_string(item.error->code());
    return line;
  }
  line["width"] = item.size.width;
  line["height"] = item.size.height;
  line["focus"] = {{"x", static_cast<int>(item.focus.x)}, {"y", static_cast<int>(item.focus.y)}};
  for (const auto& [output, path] : item.outputs)
    line["outputs"][to_string(output)] = path.string();
  return line;
}

int predict(const Flags& flags) {
  BatchOptions options{
      .folder = flags.folder, .outputs = {}, .threads = flags.run.threads, .image = flags.image};
  for (const std::string& name : flags.write) options.outputs.insert(parse_output(name));

  Progress progress;
  std::size_t seen = 0;
  options.on_item = [&](const BatchItem& item, std::size_t total) {
    if (item.error || flags.run.json) progress.hide();
    if (item.error) complain(item.error->what());
    if (flags.run.json) print_json(to_json(item));
    progress.show(++seen, total);
  };
  const auto [done, failed] = predict_files(flags.run.load(flags.model),
                                            {flags.inputs.begin(), flags.inputs.end()}, options);
  progress.hide();
  if (!flags.run.json) {
    std::cout << counted(done, "picture") << " written to " << printable(flags.folder);
    if (failed > 0) std::cout << "; " << failed << " failed";
    std::cout << '\n';
  }
  return failed > 0 ? kSomeFailed : kAllDone;
}

}  // namespace

Action declare_predict(CLI::App& command) {
  const auto flags = std::make_shared<Flags>();
  command.add_option("INPUT", flags->inputs, "Pictures, and folders to search for pictures")
      ->required();
  command.add_option("-o,--output", flags->folder, "The folder to write into")->required();
  command
      .add_option("--write", flags->write,
                  "Any of map, overlay, density, mask and mit300 [map,overlay]")
      ->delimiter(',')
      ->allow_extra_args(false);
  declare_model(command, flags->model);
  command.add_option("--max-megapixels", flags->image.max_megapixels,
                     "Refuse larger pictures [500]");
  flags->run.declare(command);
  command.footer("Example:\n  fovea predict photos/ -o out --write map,density --json");
  return [flags] { return predict(*flags); };
}

}  // namespace fovea::cli
