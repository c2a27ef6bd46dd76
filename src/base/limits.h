// What fovea refuses to read. docs/reliability.md lists them for users, with the options' own.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fovea::limits {

inline constexpr std::uint64_t kMegabyte = 1'000'000;
inline constexpr std::uint64_t kGigabyte = 1'000 * kMegabyte;

struct File {
  std::uint64_t bytes;
  const char* kind;
  const char* remedy;
};

inline constexpr File kModel{2 * kGigabyte, "a model", "Check that it is the right file."};
inline constexpr File kArray{4 * kGigabyte, "a map", "Save it at a smaller size."};
inline constexpr File kTable{8 * kGigabyte, "a table",
                             "Export it in parts, or with fewer columns."};
inline constexpr File kList{kGigabyte, "a list of pictures", "Divide it among several runs."};
inline constexpr File kPipedPicture{kGigabyte, "a piped picture", "Give it as a file."};
inline constexpr File kSettings{100 * kMegabyte, "a file of regions or settings",
                                "Check that it is the right file."};
inline constexpr File kRecipe{50'000, "a recipe", "Check that it is the right file."};
inline constexpr File kArchive{50 * kGigabyte, "an archive",
                               "Unpack it yourself, and give the folder."};

inline constexpr std::size_t kArchiveEntries = 1'000'000;
inline constexpr std::size_t kTableColumns = 20'000;
inline constexpr int kNesting = 64;  // Of JSON.

inline constexpr int kPictureSide = 1'000'000;
// Each scan passes over the whole picture, so a small file with many could take hours.
inline constexpr std::size_t kJpegScans = 1'000;
// Of all the screens of a page, as the model sees them.
inline constexpr std::size_t kScreenPixels = 100'000'000;

inline constexpr std::size_t kGraphNodes = 5'000;
inline constexpr std::size_t kMapValues = std::size_t{1} << 30U;  // Of a node's result.

}  // namespace fovea::limits
