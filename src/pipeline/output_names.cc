#include "pipeline/output_names.h"

#include <map>
#include <set>
#include <string>

#include "base/fail.h"
#include "base/text.h"

namespace fovea {
namespace {

// Two names are the same if they would be one file.
std::string file_key(const std::string& name) {
#ifdef __APPLE__
  return lower_case(name);
#else
  return name;
#endif
}

std::string strip_extension(const std::string& name) {
  return std::filesystem::path(name).replace_extension();
}

// The inputs that share a name, once it has lost its extension.
struct NameCollision {
  std::string first;
  int count = 0;
  bool are_spelt_alike = true;
};

// Says of each input whether its name was its own from the start.
std::vector<bool> drop_extensions(std::vector<Input>& inputs) {
  std::map<std::string, NameCollision> by_stem;
  for (const Input& input : inputs) {
    NameCollision& own =
        by_stem.try_emplace(file_key(strip_extension(input.name)), input.name).first->second;
    ++own.count;
    own.are_spelt_alike &= own.first == input.name;
  }
  std::vector<bool> is_alone;
  for (Input& input : inputs) {
    const NameCollision& own = by_stem.at(file_key(strip_extension(input.name)));
    if (own.are_spelt_alike) input.name = strip_extension(input.name);
    is_alone.push_back(own.count == 1);
  }
  return is_alone;
}

}  // namespace

void name_outputs(std::vector<Input>& inputs, const Journal& journal) {
  const std::vector<bool> is_alone = drop_extensions(inputs);
  std::vector<bool> is_named(inputs.size());
  std::set<std::string> taken;
  const auto offer = [&](std::size_t i, int number) {
    Input& input = inputs[i];
    const std::string name = number == 1 ? input.name : message(input.name, '~', number);
    if (is_named[i] || !taken.insert(file_key(name)).second) return;
    input.name = name;
    input.number = number;
    is_named[i] = true;
  };
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (const auto number = journal.find_number(inputs[i].source, inputs[i].name))
      offer(i, *number);
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (is_alone[i]) offer(i, 1);
  }
  std::map<std::string, int> last_numbers;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    while (!is_named[i]) offer(i, ++last_numbers[inputs[i].name]);
  }
}

}  // namespace fovea
