#include "fovea/models.h"

#include <algorithm>
#include <format>
#include <iostream>
#include <memory>

#include "common/command.h"
#include "fovea/json.h"

namespace fovea::cli {
namespace {

int models(bool json) {
  if (json) {
    std::cout << json_line(list_models()) << '\n';
    return kAllDone;
  }
  constexpr const char* kRow = "{:18}{:>11}  {:7}{}\n";
  std::cout << std::format(kRow, "name", "parameters", "ready", "description");
  const std::vector<ModelInfo> listed = list_models();
  // Many share their data, which is then named once.
  std::vector<std::pair<std::string, std::vector<std::string>>> names_by_training;
  for (const ModelInfo& model : listed) {
    std::cout << std::format(kRow, model.name, model.parameters, model.ready ? "yes" : "no",
                             model.description);
    if (model.training.empty()) continue;
    auto group = std::ranges::find(names_by_training, model.training,
                                   &decltype(names_by_training)::value_type::first);
    if (group == names_by_training.end())
      group = names_by_training.insert(group, {model.training, {}});
    group->second.push_back(model.name);
  }
  for (const auto& [training, names] : names_by_training)
    std::cout << '\n' << join(names) << ": " << printable(training) << '\n';
  if (!std::ranges::all_of(listed, &ModelInfo::ready))
    std::cout << "\nA model that is not ready downloads its backbone when it is first used.\n";
  return kAllDone;
}

}  // namespace

Action declare_models(CLI::App& command) {
  const auto json = std::make_shared<bool>(false);
  command.add_flag("--json", *json, "Print the list as JSON");
  command.footer("Example:\n  fovea models --json");
  return [json] { return models(*json); };
}

}  // namespace fovea::cli
