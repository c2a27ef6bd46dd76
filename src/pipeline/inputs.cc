#include "pipeline/inputs.h"

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <system_error>
#include <tuple>
#include <utility>

#include "codecs/format.h"
#include "io/crc.h"
#include "pipeline/journal.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

fs::path resolved(const fs::path& path) {
  std::error_code error;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : real;
}

// As tar stores it: with no root, and no way up.
fs::path relative_name(const fs::path& file) {
  fs::path name;
  for (const fs::path& part : file.lexically_normal().relative_path()) {
    if (part != "..") name /= part;
  }
  return name;
}

// Names each file by its path below the argument that it was found under.
class Search {
 public:
  explicit Search(const SearchOptions& options) : options_(options) {
    for (const fs::path& folder : options.skipped) skipped_.insert(resolved(folder / "") / "");
  }

  FoundInputs among(const std::vector<fs::path>& arguments) && {
    for (const fs::path& path : arguments) {
      std::error_code error;
      if (fs::is_directory(path, error)) {
        search_argument(path);
      } else {
        add_file(path, options_.keep_folders ? relative_name(path) : path.filename(), true);
      }
    }
    return {std::move(found_), skipped_count_};
  }

 private:
  void add_file(const fs::path& file, const fs::path& relative, bool is_argument = false) {
    const auto [entry, is_new] = files_.insert(entry_path_(file));
    if (is_new) found_.push_back({file, relative, crc64(*entry), is_argument});
  }

  // Whoever points at a folder of nothing but outputs means those, unless this run writes there.
  void search_argument(const fs::path& folder) {
    const std::size_t first = found_.size();
    outputs_.clear();
    in_skipped_.clear();
    add_folder(folder, {});
    const bool is_written_to = !options_.output_folder.empty() &&
                               resolved(options_.output_folder / "") / "" == resolved(folder) / "";
    if (outputs_.size() == found_.size() - first && in_skipped_.empty() && !is_written_to) return;
    std::vector<Input> own(
        std::make_move_iterator(found_.begin() + static_cast<std::ptrdiff_t>(first)),
        std::make_move_iterator(found_.end()));
    found_.resize(first);
    for (std::size_t i = 0; i < own.size(); ++i) {
      if (outputs_.contains(first + i) || in_skipped_.contains(first + i)) {
        skipped_count_ += outputs_.contains(first + i) ? 0 : 1;
        files_.erase(entry_path_(own[i].file));  // It may yet be named itself.
      } else {
        found_.push_back(std::move(own[i]));
      }
    }
  }

  // Of those that were found from `first` on, which are all below `folder`.
  void mark_outputs(const fs::path& folder, std::size_t first) {
    const Journal journal(folder, std::span(found_).subspan(first));
    for (std::size_t i = first; i < found_.size(); ++i) {
      if (journal.is_output(fs::path(found_[i].file).lexically_relative(folder)))
        outputs_.insert(i);
    }
  }

  // NOLINTNEXTLINE(misc-no-recursion): the longest path that the system opens bounds the depth.
  void add_folder(const fs::path& folder, const fs::path& relative) {
    const fs::path real = resolved(folder) / "";
    if (!folders_.insert(real).second) return;

    std::error_code error;
    const fs::directory_iterator listing(folder, error);
    if (error) add_file(folder, relative);
    // Links go last, so that a folder beside a link to it is known by its own name.
    enum class Kind : std::uint8_t { picture, subfolder };
    std::vector<std::tuple<bool, std::string, Kind>> entries;
    bool has_journal = false;
    for (const fs::directory_entry& entry : listing) {
      const std::string name = entry.path().filename();
      has_journal |= name.starts_with(Journal::kFileName);
      if (name.starts_with('.')) continue;
      if (entry.is_directory(error)) {
        if (!is_link_to_ancestor(entry, real))
          entries.emplace_back(entry.is_symlink(error), name, Kind::subfolder);
      } else if (!entry.is_other(error) && looks_like_picture(entry.path())) {
        entries.emplace_back(false, name, Kind::picture);
      }
    }
    std::ranges::sort(entries);
    const std::size_t first = found_.size();
    for (const auto& [is_link, name, kind] : entries) {
      if (kind == Kind::subfolder) {
        add_folder(folder / name, relative / name);
      } else {
        add_file(folder / name, relative / name);
      }
    }
    if (has_journal) mark_outputs(folder, first);
    if (relative.empty() || !skipped_.contains(real)) return;
    for (std::size_t i = first; i < found_.size(); ++i) in_skipped_.insert(i);
    folders_.erase(real);  // It may yet be named itself.
  }

  // A link to a folder above would bring in pictures that the user did not point at.
  static bool is_link_to_ancestor(const fs::directory_entry& entry, const fs::path& real_folder) {
    return real_folder.string().starts_with((resolved(entry.path()) / "").string());
  }

  const SearchOptions& options_;
  std::set<fs::path> skipped_;
  std::set<std::string> folders_;
  std::set<std::string> files_;
  EntryPaths entry_path_;
  std::vector<Input> found_;
  std::set<std::size_t> outputs_;     // Their places in found_.
  std::set<std::size_t> in_skipped_;  // Likewise.
  std::size_t skipped_count_ = 0;
};

}  // namespace

std::string EntryPaths::operator()(const fs::path& file) {
  const auto [folder, is_new] = folders_.try_emplace(file.parent_path());
  if (is_new) folder->second = resolved(file.has_parent_path() ? file.parent_path() : ".") / "";
  return folder->second + file.filename().string();
}

FoundInputs find_inputs(const std::vector<fs::path>& arguments, const SearchOptions& options) {
  return Search(options).among(arguments);
}

}  // namespace fovea
