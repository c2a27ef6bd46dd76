#include "image/inputs.h"

#include <algorithm>
#include <cstddef>
#include <map>
#include <set>
#include <system_error>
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

struct Found {
  fs::path file;
  fs::path relative;  // To the argument that it was found under.
};

class Search {
 public:
  explicit Search(const std::vector<fs::path>& skipped) {
    for (const fs::path& folder : skipped) skipped_.insert(resolved(folder / "") / "");
  }

  void add_argument(const fs::path& path) {
    std::error_code error;
    fs::is_directory(path, error) ? add_folder(path, {}) : add_file(path, path.filename());
  }

  [[nodiscard]] const std::vector<Found>& found() const { return found_; }

 private:
  void add_file(const fs::path& file, const fs::path& relative) {
    if (files_.insert(entry_path(file)).second) found_.push_back({file, relative});
  }

  // NOLINTNEXTLINE(misc-no-recursion): the longest path that the system opens bounds the depth.
  void add_folder(const fs::path& folder, const fs::path& relative) {
    const fs::path real = resolved(folder) / "";
    if (!relative.empty() && skipped_.contains(real)) return;
    if (!folders_.insert(real).second) return;

    std::error_code error;
    std::vector<fs::directory_entry> entries(fs::directory_iterator(folder, error), {});
    if (error) add_file(folder, relative);
    // Links go last, so that a folder beside a link to it is known by its own name.
    std::ranges::sort(entries, {}, [&](const fs::directory_entry& entry) {
      return std::pair<bool, const fs::path&>(entry.is_symlink(error) && entry.is_directory(error),
                                              entry.path());
    });
    for (const fs::directory_entry& entry : entries) {
      const fs::path name = entry.path().filename();
      if (name.string().starts_with('.')) continue;
      if (entry.is_directory(error)) {
        if (!leads_back_up(entry, real)) add_folder(entry.path(), relative / name);
      } else if (!entry.is_other(error) && looks_like_picture(entry.path())) {
        add_file(entry.path(), relative / name);
      }
    }
  }

  // A link to a folder above would bring in pictures that the user did not point at.
  static bool leads_back_up(const fs::directory_entry& entry, const fs::path& real_folder) {
    return real_folder.string().starts_with((resolved(entry.path()) / "").string());
  }

  std::set<fs::path> skipped_;
  std::set<fs::path> folders_;
  std::set<fs::path> files_;
  std::vector<Found> found_;
};

// Two names are the same if they would be one file.
std::string file_key(const std::string& name) {
#ifdef __APPLE__
  return lower_case(name);
#else
  return name;
#endif
}

// Inputs that would share a name keep their extension. If that is not enough, the later ones are
// numbered. An input whose name is its own always keeps it.
std::vector<Input> named(const std::vector<Found>& found) {
  const auto plain = [](const Found& item) {
    return fs::path(item.relative).replace_extension().string();
  };
  std::map<std::string, std::set<fs::path>> spellings;
  std::map<std::string, int> claims;
  for (const Found& item : found) {
    spellings[file_key(plain(item))].insert(item.relative);
    ++claims[file_key(plain(item))];
  }
  std::set<std::string> taken;
  for (const auto& [key, count] : claims) {
    if (count == 1) taken.insert(key);
  }

  std::map<std::string, int> numbers;
  std::vector<Input> inputs;
  for (const Found& item : found) {
    std::string name = plain(item);
    const std::string key = file_key(name);
    if (claims[key] > 1) {
      const std::string base = spellings[key].size() > 1 ? item.relative.string() : name;
      name = base;
      while (!taken.insert(file_key(name)).second) name = message(base, '~', 1 + ++numbers[base]);
    }
    inputs.push_back({item.file, std::move(name)});
  }
  return inputs;
}

}  // namespace

fs::path entry_path(const fs::path& file) {
  return resolved(file.has_parent_path() ? file.parent_path() : ".") / file.filename();
}

std::vector<Input> find_inputs(const std::vector<fs::path>& arguments,
                               const std::vector<fs::path>& skipped) {
  Search search(skipped);
  for (const fs::path& argument : arguments) search.add_argument(argument);
  return named(search.found());
}

}  // namespace fovea
