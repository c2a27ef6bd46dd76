// The cache has a folder models--OWNER--MODEL for each repository. There, snapshots/COMMIT holds
// the files, and refs/BRANCH names a commit. huggingface_hub links the files to blobs, and takes
// plain ones too.
#include "net/hub_client.h"

#include <algorithm>
#include <fstream>
#include <system_error>

#include "base/fail.h"
#include "base/text.h"
#include "io/files.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

fs::path path_from_environment(const char* variable, const fs::path& otherwise) {
  const std::string path = environment(variable, otherwise);
  return path.starts_with("~/") ? environment("HOME") + path.substr(1) : path;
}

bool is_flag_set(const char* variable) {
  const std::string value = lower_case(environment(variable));
  return value == "1" || value == "on" || value == "yes" || value == "true";
}

std::string read_first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

fs::path hub_home() {
  return path_from_environment("HF_HOME", user_cache_folder() / "huggingface");
}

fs::path repository_folder(std::string repository) {
  return path_from_environment("HF_HUB_CACHE", hub_home() / "hub") /
         ("models--" + repository.replace(repository.find('/'), 1, "--"));
}

std::string read_token() {
  if (is_flag_set("HF_HUB_DISABLE_IMPLICIT_TOKEN")) return {};
  std::string given = environment("HF_TOKEN");
  std::erase_if(given, [](char c) { return c <= ' '; });
  return given.empty()
             ? read_first_word(path_from_environment("HF_TOKEN_PATH", hub_home() / "token"))
             : given;
}

bool is_commit(std::string_view text) {
  return text.size() == 40 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

}  // namespace

fs::path user_cache_folder() {
  return environment("XDG_CACHE_HOME", environment("HOME") + "/.cache");
}

std::string HubFile::url() const {
  std::string endpoint = environment("HF_ENDPOINT", "https://huggingface.co");
  if (endpoint.ends_with('/')) endpoint.pop_back();
  return message(endpoint, '/', repository, "/resolve/", revision, '/', name);
}

fs::path HubFile::cached_path() const {
  const fs::path folder = repository_folder(repository);
  const std::string commit =
      is_commit(revision) ? revision : read_first_word(folder / "refs" / revision);
  return is_commit(commit) ? folder / "snapshots" / commit / name : fs::path();
}

std::vector<fs::path> HubFile::all_cached() const {
  std::vector<fs::path> files;
  std::error_code missing;
  for (const fs::path& snapshot :
       fs::directory_iterator(repository_folder(repository) / "snapshots", missing))
    files.push_back(snapshot / name);
  std::ranges::sort(files);
  return files;
}

fs::path HubFile::download(const fs::path& elsewhere, const DownloadOptions& options) const {
  if (is_flag_set("HF_HUB_OFFLINE"))
    fail(ErrorCode::unreadable, "HF_HUB_OFFLINE is set, and it is not in the cache");
  const fs::path folder = repository_folder(repository);
  // In a folder that huggingface_hub does not take for a repository.
  const Partial partial(folder.parent_path() / ".locks");
  sweep_partials(partial.path().parent_path());
  Headers headers = fovea::download({url(), read_token()}, partial.path(), options);

  const std::string commit = is_commit(revision) ? revision : headers["x-repo-commit"];
  if (!is_commit(commit)) {
    write_file(elsewhere, read_file(partial.path()),
               Durability::machine);  // It may be on another disk.
    return elsewhere;
  }
  if (commit != revision) write_file(folder / "refs" / revision, commit, Durability::machine);
  const fs::path file = folder / "snapshots" / commit / name;
  sync_to_disk(partial.path());
  make_folder(file.parent_path());
  move_into_place(partial.path(), file);
  return file;
}

}  // namespace fovea
