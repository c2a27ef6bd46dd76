#include "fovea/models.h"

#include <format>
#include <iostream>
#include <memory>

#include "cli/command.h"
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
  for (const auto& [name, description, parameters, ready, file] : list_models()) {
    std::cout << std::format(kRow, name, parameters, ready ? "yes" : "no", description);
  }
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
