#include "import/archive.h"

#include <algorithm>
#include <array>
#include <clocale>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <memory>
#include <new>
#include <string>
#include <vector>

#include "base/fail.h"
#include "base/text.h"
#include "import/archive_module.h"
#include "io/files.h"
#include "tables/text_file.h"

namespace fovea {
namespace {

namespace fs = std::filesystem;

// libarchive gives names in the thread's locale, and none if that cannot spell them.
class Utf8Names {
 public:
  Utf8Names() : ours_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), theirs_(uselocale(ours_)) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() {
    uselocale(theirs_);
    if (ours_ != nullptr) freelocale(ours_);
  }

 private:
  locale_t ours_;
  locale_t theirs_;
};

void require_few_entries(const fs::path& file, std::uint64_t count) {
  if (count <= limits::kArchiveEntries) return;
  fail(ErrorCode::too_large, file, ": is over the limit of ", limits::kArchiveEntries,
       " files for an archive. ", limits::kArchive.remedy);
}

class Unpacker {
 public:
  explicit Unpacker(const fs::path& file) : file_(file) {
    if (!reader_) throw std::bad_alloc();
    libarchive().archive_read_support_filter_gzip(reader_.get());
    libarchive().archive_read_support_filter_bzip2(reader_.get());
    libarchive().archive_read_support_filter_xz(reader_.get());
    libarchive().archive_read_support_format_tar(reader_.get());
    // By its directory, which comes last, so a zip that is cut off is never taken for whole.
    libarchive().archive_read_support_format_zip_seekable(reader_.get());
    check(libarchive().archive_read_open_filename(reader_.get(), file.c_str(), buffer_.size()));
  }

  // The path of the next ordinary file, or an empty one at the end.
  fs::path next() {
    archive_entry* entry = nullptr;
    while (check(libarchive().archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF) {
      require_within(file_,
                     promised_ += std::max<la_int64_t>(0, libarchive().archive_entry_size(entry)),
                     limits::kArchive);
      require_few_entries(file_, ++entries_);
      if (libarchive().archive_entry_filetype(entry) != AE_IFREG) continue;
      fs::path path = fs::path(read_entry_name(entry)).lexically_normal();
      if (path.empty() || path.is_absolute() || *path.begin() == "..") {
        fail(ErrorCode::corrupt, file_, ": holds the path \"", path,
             "\", which is not within the archive. Pack it again from inside its folder.");
      }
      if (std::ranges::none_of(path, is_metadata)) return path;
    }
    return {};
  }

  // Unless it is compressed as a whole, its entries can be listed without reading them.
  [[nodiscard]] bool has_index() const {
    return libarchive().archive_filter_code(reader_.get(), 0) == ARCHIVE_FILTER_NONE;
  }

  void write_to(const fs::path& target) {
    fs::remove(target);  // Of two entries with one name, the later counts.
    FileAppender out(target);
    while (const auto length =
               libarchive().archive_read_data(reader_.get(), buffer_.data(), buffer_.size())) {
      if (length < 0) check(ARCHIVE_FATAL);  // A wrong checksum is only a warning to libarchive.
      require_within(file_, written_ += length, limits::kArchive);
      out.append({buffer_.data(), static_cast<std::size_t>(length)});
    }
    out.close();
  }

 private:
  // A zip's names are CP437 unless it flags them as UTF-8. macOS writes UTF-8 without the flag.
  std::string read_entry_name(archive_entry* entry) const {
    const char* name = libarchive().archive_entry_pathname(entry);
    if (name == nullptr) return {};
    const bool is_zip = (libarchive().archive_format(reader_.get()) & ARCHIVE_FORMAT_BASE_MASK) ==
                        ARCHIVE_FORMAT_ZIP;
    return is_zip && !is_utf8(name) ? decode_text(file_, name, {.name = "CP437"}) : name;
  }

  int check(int status) {
    if (status >= ARCHIVE_WARN) return status;
    const char* cause = libarchive().archive_error_string(reader_.get());
    fail(ErrorCode::corrupt, file_, ": cannot be unpacked (", cause != nullptr ? cause : "damaged",
         "). Download it again, or unpack it yourself and give the folder.");
  }

  fs::path file_;
  Utf8Names names_;
  std::unique_ptr<archive, decltype(&archive_read_free)> reader_{libarchive().archive_read_new(),
                                                                 libarchive().archive_read_free};
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 18U);
  std::size_t entries_ = 0;
  std::uint64_t promised_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace

bool is_archive(const fs::path& file) {
  const std::string name = lower_case(file.filename());
  return std::ranges::any_of(
      std::to_array({".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz"}),
      [&](const char* ending) { return name.ends_with(ending); });
}

bool is_metadata(const fs::path& name) {
  return name.string().starts_with('.') || name == "__MACOSX";
}

void unpack(const fs::path& file, const fs::path& folder, std::string_view ending) {
  // What would be refused is, if it can be, before anything is written.
  require_within(file, limits::kArchive);
  for (Unpacker listing(file); listing.has_index() && !listing.next().empty();) {
  }
  Unpacker unpacker(file);
  make_folder(folder);
  for (fs::path path = unpacker.next(); !path.empty(); path = unpacker.next()) {
    if (path.string().ends_with(ending)) unpacker.write_to(folder / path);
  }
}

}  // namespace fovea
