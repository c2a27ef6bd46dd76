#include <iostream>
#include <memory>

#include "common/command.h"
#include "fovea/models.h"

namespace fovea::cli {
namespace {

struct FitFlags {
  std::string method;
  std::vector<std::string> data;
  std::string model;
  int threads = 0;
};

int fit(const FitFlags& flags) {
  std::vector<Dataset> data;
  data.reserve(flags.data.size());
  for (const std::string& folder : flags.data) data.push_back(open_dataset(folder));
  fit_method(flags.method, data, {flags.model, flags.threads});
  std::cout << "Wrote " << printable(flags.model) << '\n';
  return kAllDone;
}

}  // namespace

Action declare_fit(CLI::App& command) {
  const auto flags = std::make_shared<FitFlags>();
  command.add_option("METHOD", flags->method, "aim, judd or centre")->required();
  command.add_option("--data", flags->data, "A data set to learn from. May be repeated")
      ->required()
      ->allow_extra_args(false);
  command.add_option("-o,--output", flags->model, "The model file to write")->required();
  declare_threads(command, flags->threads);
  command.footer("Example:\n  fovea fit centre --data study -o centre.safetensors");
  return [flags] { return fit(*flags); };
}

}  // namespace fovea::cli
