#include "image/inputs.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include "core/fail.h"
#include "core/text.h"
#include "image/format.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real;
}

// Names each file by its path below the argument that it was found under.
class Search {
 public:
  explicit Search(const std::vector<fs::path>& skipped) {
    for (const fs::path& folder : skipped) skipped_.insert(resolved(folder / "") / "");
  }

  std::vector<Input> among(const std::vector<fs::path>& arguments) && {
    for (const fs::path& path : arguments) {
      std::error_code error;
      fs::is_directory(path, error) ? add_folder(path, {}) : add_file(path, path.filename());
    }
    return std::move(found_);
  }

 private:
  void add_file(const fs::path& file, const fs::path& relative) {
    if (files_.insert(entry_path_(file)).second) found_.push_back({file, relative});
  }

  // NOLINTNEXTLINE(misc-no-recursion): the longest path that the system opens bounds the depth.
  void add_folder(const fs::path& folder, const fs::path& relative) {
    const fs::path real = resolved(folder) / "";
    if (!relative.empty() && skipped_.contains(real)) return;
    if (!folders_.insert(real).second) return;

    std::error_code error;
    const fs::directory_iterator listing(folder, error);
    if (error) add_file(folder, relative);
    // Links go last, so that a folder beside a link to it is known by its own name.
    enum class Kind : std::uint8_t { picture, subfolder };
    std::vector<std::tuple<bool, std::string, Kind>> entries;
    for (const fs::directory_entry& entry : listing) {
      const std::string name = entry.path().filename();
      if (name.starts_with('.')) continue;
      if (entry.is_directory(error)) {
        if (!leads_back_up(entry, real))
          entries.emplace_back(entry.is_symlink(error), name, Kind::subfolder);
      } else if (!entry.is_other(error) && looks_like_picture(entry.path())) {
        entries.emplace_back(false, name, Kind::picture);
      }
    }
    std::ranges::sort(entries);
    for (const auto& [is_link, name, kind] : entries) {
      kind == Kind::subfolder ? add_folder(folder / name, relative / name)
                              : add_file(folder / name, relative / name);
    }
  }

  // A link to a folder above would bring in pictures that the user did not point at.
  static bool leads_back_up(const fs::directory_entry& entry, const fs::path& real_folder) {
    return real_folder.string().starts_with((resolved(entry.path()) / "").string());
  }

  std::set<fs::path> skipped_;
  std::set<std::string> folders_;
  std::set<std::string> files_;
  EntryPaths entry_path_;
  std::vector<Input> found_;
};

// Two names are the same if they would be one file.
std::string file_key(const std::string& name) {
#ifdef __APPLE__
  return lower_case(name);
#else
  return name;
#endif
}

std::string less_extension(const std::string& name) { return fs::path(name).replace_extension(); }

// Names lose their extensions. Those that would then be the same keep them, and if that is not
// enough, the later ones are numbered. An input whose name is its own always keeps it.
void tell_apart(std::vector<Input>& inputs) {
  struct Claims {
    const Input* first;
    int count = 0;
    bool spelt_alike = true;
  };
  std::map<std::string, Claims> claims;
  for (const Input& input : inputs) {
    Claims& own = claims.try_emplace(file_key(less_extension(input.name)), &input).first->second;
    ++own.count;
    own.spelt_alike &= own.first->name == input.name;
  }
  std::set<std::string> given;
  const auto take = [&](const std::string& key) {
    const auto owner = claims.find(key);
    return (owner == claims.end() || owner->second.count > 1) && given.insert(key).second;
  };
  std::map<std::string, int> numbers;
  for (Input& input : inputs) {
    const Claims& own = claims.at(file_key(less_extension(input.name)));
    if (own.spelt_alike) input.name = less_extension(input.name);
    if (own.count == 1) continue;
    for (const std::string base = input.name; !take(file_key(input.name));)
      input.name = message(base, '~', 1 + ++numbers[base]);
  }
}

}  // namespace

std::string EntryPaths::operator()(const fs::path& file) {
  const auto [folder, is_new] = folders_.try_emplace(file.parent_path());
  if (is_new) folder->second = resolved(file.has_parent_path() ? file.parent_path() : ".") / "";
  return folder->second + file.filename().string();
}

std::vector<Input> find_inputs(const std::vector<fs::path>& arguments,
                               const std::vector<fs::path>& skipped) {
  std::vector<Input> inputs = Search(skipped).among(arguments);
  tell_apart(inputs);
  return inputs;
}

}  // namespace fovea
