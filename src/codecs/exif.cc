// libexif reads EXIF, but cannot edit it without moving bytes, which breaks makers' notes.
//
// EXIF has a TIFF's structure in every container, and a JPEG may hold several, one for each
// preview. So a file is searched for that structure, and fields are overwritten where they lie.
// That moves no byte, and keeps every offset right.
#include "codecs/exif.h"

#include <libexif/exif-data.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <memory>
#include "base/bytes.h"
#include "base/text.h"
#include "codecs/png.h"

namespace fovea {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::array kHeaders = {"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv};  // TIFF and BigTIFF.
constexpr std::uint64_t kOrientationTag = 0x0112;
constexpr std::uint64_t kGpsTag = 0x8825;

// Of an image file directory (IFD). Offsets count from the TIFF header.
struct Entry {
  std::uint64_t tag;
  std::uint64_t offset;
  std::uint64_t value_offset;
  std::uint64_t value_bytes;
};

class Ifds {
 public:
  // `budget` is the bytes that may still be read or blanked, which keeps a crafted file's time
  // linear.
  Ifds(std::string_view tiff, std::uint64_t& budget)
      : tiff_(tiff),
        order_(tiff.starts_with('M') ? std::endian::big : std::endian::little),
        word_(number(2, 2) == '+' ? 8 : 4),
        budget_(&budget) {}

  [[nodiscard]] std::vector<Entry> at(std::uint64_t offset) const {
    constexpr auto kTypeBytes =
        std::to_array<unsigned>({0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8});
    const std::uint64_t count = number(offset, count_bytes());
    std::vector<Entry> entries;
    for (std::uint64_t i = 0; i < count && spend(entry_bytes()); ++i) {
      const std::uint64_t own = offset + count_bytes() + i * entry_bytes();
      const std::uint64_t type = number(own + 2, 2);
      if (type == 0 || type >= kTypeBytes.size()) break;
      const std::uint64_t bytes = kTypeBytes.at(type) * number(own + 4, word_);
      const std::uint64_t field = own + 4 + word_;
      entries.push_back(
          {number(own, 2), own, bytes <= word_ ? field : number(field, word_), bytes});
    }
    return entries;
  }

  // Of every page.
  [[nodiscard]] std::vector<Entry> with_tag(std::uint64_t tag) const {
    std::vector<Entry> found;
    for (std::uint64_t offset = number(word_, word_), pages = 0; offset != 0 && pages < 1000;
         ++pages) {
      const std::vector<Entry> entries = at(offset);
      if (entries.empty()) break;
      for (const Entry& entry : entries) {
        if (entry.tag == tag && entry.value_bytes <= word_) found.push_back(entry);
      }
      offset = number(entries.back().offset + entry_bytes(), word_);
    }
    return found;
  }

  [[nodiscard]] std::vector<Entry> first() const { return at(number(word_, word_)); }

  [[nodiscard]] std::uint64_t value(const Entry& entry) const {
    return number(entry.value_offset, entry.value_bytes);
  }
  [[nodiscard]] unsigned count_bytes() const { return word_ == 8 ? 8 : 2; }
  [[nodiscard]] unsigned entry_bytes() const { return 4 + 2 * word_; }
  [[nodiscard]] bool is_big_endian() const { return order_ == std::endian::big; }
  [[nodiscard]] bool holds(std::uint64_t offset, std::uint64_t bytes) const {
    return offset <= tiff_.size() && bytes <= tiff_.size() - offset && spend(bytes);
  }

 private:
  [[nodiscard]] std::uint64_t number(std::uint64_t offset, unsigned width) const {
    return read_unsigned(tiff_, offset, width, order_);
  }
  [[nodiscard]] bool spend(std::uint64_t bytes) const {
    if (bytes > *budget_) return false;
    *budget_ -= bytes;
    return true;
  }

  std::string_view tiff_;
  std::endian order_;
  unsigned word_;
  std::uint64_t* budget_;
};

using Edit = void (*)(const Ifds& ifds, char* tiff);

void edit_each_exif(std::string& file, Edit edit) {
  std::uint64_t budget = 4 * file.size() + 1'000'000;
  for (const std::string_view header : kHeaders) {
    for (std::size_t at = file.find(header); at != kNone; at = file.find(header, at + 1))
      edit(Ifds(std::string_view(file).substr(at), budget), &file[at]);
  }
}

// Leaves a GPS directory with no entries.
void blank_gps(const Ifds& ifds, char* tiff) {
  constexpr std::uint64_t kPastGpsTags = 0x20;
  const auto blank = [&](std::uint64_t offset, std::uint64_t bytes) {
    if (ifds.holds(offset, bytes)) std::fill_n(tiff + offset, bytes, '\0');
  };
  for (const Entry& pointer : ifds.with_tag(kGpsTag)) {
    const std::uint64_t offset = ifds.value(pointer);
    const std::vector<Entry> entries = ifds.at(offset);
    if (entries.empty() || entries.front().tag >= kPastGpsTags) continue;  // A broken pointer.
    for (const Entry& entry : entries) blank(entry.value_offset, entry.value_bytes);
    blank(offset, ifds.count_bytes() + entries.size() * ifds.entry_bytes());
  }
}

void set_upright(const Ifds& ifds, char* tiff) {
  for (const Entry& entry : ifds.with_tag(kOrientationTag)) {
    if (entry.value_bytes == 0 || !ifds.holds(entry.value_offset, entry.value_bytes)) continue;
    std::fill_n(tiff + entry.value_offset, entry.value_bytes, '\0');
    tiff[entry.value_offset + (ifds.is_big_endian() ? entry.value_bytes - 1 : 0)] = 1;
  }
}

// Where the attribute or element ends whose name begins at `name`, or kNone if it is neither.
std::size_t end_of_property(std::string_view xmp, std::size_t name) {
  const std::size_t after = xmp.find_first_of("=> \t\r\n/<", name);
  if (after == kNone || after + 1 == xmp.size()) return kNone;
  if (xmp[name - 1] != '<') {
    const std::size_t quote = xmp[after] == '=' ? xmp.find(xmp[after + 1], after + 2) : kNone;
    return quote == kNone ? kNone : quote + 1;
  }
  std::size_t end = xmp.find('>', after);
  if (end != kNone && xmp[end - 1] != '/')
    end = xmp.find('>', xmp.find("</" + std::string(xmp.substr(name, after - name)), end));
  return end == kNone ? kNone : end + 1;
}

// Overwrites with spaces each property whose name begins with `prefix`, in any namespace.
void blank_in_xmp(std::string& file, std::string_view prefix) {
  for (std::size_t start = file.find("<rdf:RDF"); start != kNone;) {
    const std::size_t stop = file.find("</rdf:RDF", start);
    if (stop == kNone) return;
    const std::string xmp = lower_case(file.substr(start, stop - start));
    for (std::size_t at = xmp.find(prefix); at != kNone; at = xmp.find(prefix, at)) {
      const std::size_t name = xmp.find_last_of("< \t\r\n", at) + 1;
      at = end_of_property(xmp, name);
      if (at == kNone || at <= name) break;
      const std::size_t first = xmp[name - 1] == '<' ? name - 1 : name;
      std::fill_n(&file[start + first], at - first, ' ');
    }
    start = file.find("<rdf:RDF", stop);
  }
}

// A PNG's text may be compressed, or EXIF in hexadecimal, so what might hold a location is left
// out.
bool may_hold_location(const PngChunk& chunk) {
  if (chunk.type != "tEXt" && chunk.type != "zTXt" && chunk.type != "iTXt") return false;
  const std::string keyword = lower_case(std::string(chunk.data.substr(0, chunk.data.find('\0'))));
  return keyword.starts_with("raw profile type") || keyword == "xml:com.adobe.xmp" ||
         keyword.find("gps") != kNone;
}

// A PNG's chunks have checksums, so it is put together again.
std::string edit_png(std::string_view rest, Edit edit) {
  std::string png(kPngSignature);
  rest.remove_prefix(png.size());
  while (const std::optional<PngChunk> chunk = take_chunk(rest)) {
    if (chunk->type == "eXIf") {
      std::string exif(chunk->data);
      edit_each_exif(exif, edit);
      append_chunk(png, chunk->type, exif);
    } else if (!may_hold_location(*chunk)) {
      png += chunk->whole;
    }
  }
  return png.append(rest);
}

std::optional<int> if_valid(std::uint64_t orientation) {
  if (orientation < 1 || orientation > 8) return std::nullopt;
  return static_cast<int>(orientation);
}

}  // namespace

bool has_tiff_header(std::string_view bytes) {
  return std::ranges::contains(kHeaders, bytes.substr(0, 4));
}

std::optional<int> exif_orientation(std::string_view exif) {
  const std::unique_ptr<ExifData, decltype(&exif_data_unref)> data(exif_data_new(),
                                                                   &exif_data_unref);
  if (!data) throw std::bad_alloc();
  const std::string block = std::string(kExifPrefix).append(exif);
  exif_data_unset_option(data.get(), EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
  exif_data_load_data(data.get(), reinterpret_cast<const unsigned char*>(block.data()),
                      block.size());
  const ExifEntry* entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
  if (entry == nullptr || entry->size > 4) return std::nullopt;
  const bool is_big = exif_data_get_byte_order(data.get()) == EXIF_BYTE_ORDER_MOTOROLA;
  return if_valid(read_unsigned({reinterpret_cast<const char*>(entry->data), entry->size}, 0,
                                entry->size, is_big ? std::endian::big : std::endian::little));
}

std::optional<int> xmp_orientation(std::string_view xmp) {
  constexpr std::string_view kName = "tiff:Orientation";
  const std::size_t name = xmp.find(kName);
  const std::size_t value =
      name == kNone ? kNone : xmp.find_first_not_of("=\"'>", name + kName.size());
  return value == kNone ? std::nullopt : if_valid(xmp[value] - '0');
}

std::string_view find_exif_value(std::string_view bytes, std::uint16_t tag) {
  std::uint64_t budget = bytes.size() + 1'000'000;
  const auto look_in = [&](std::string_view tiff) {
    const Ifds ifds(tiff, budget);
    for (const Entry& entry : ifds.first()) {
      if (entry.tag == tag && ifds.holds(entry.value_offset, entry.value_bytes))
        return tiff.substr(entry.value_offset, entry.value_bytes);
    }
    return std::string_view();
  };
  if (has_tiff_header(bytes)) return look_in(bytes);
  for (const std::string_view header : std::span(kHeaders).first(2)) {
    for (std::size_t at = bytes.find(header); at != kNone; at = bytes.find(header, at + 1)) {
      if (const std::string_view value = look_in(bytes.substr(at)); !value.empty()) return value;
    }
  }
  return {};
}

std::string make_exif(const std::map<std::uint16_t, std::string>& texts) {
  constexpr std::size_t kAscii = 2;
  constexpr std::size_t kEntryBytes = 12;
  std::string directory =
      std::string(kHeaders[1]) + big_endian(8) + big_endian(texts.size()).substr(2);
  const std::size_t first_value = directory.size() + kEntryBytes * texts.size() + 4;
  std::string values;
  for (auto [tag, text] : texts) {
    text += '\0';
    directory += big_endian(std::size_t{tag} << 16U | kAscii) + big_endian(text.size());
    text.resize(std::max<std::size_t>(4, text.size() + text.size() % 2));
    directory += text.size() == 4 ? text : big_endian(first_value + values.size());
    if (text.size() > 4) values += text;
  }
  return directory + big_endian(0) + values;
}

std::string remove_location(std::string file) {
  if (file.starts_with(kPngSignature)) return edit_png(file, blank_gps);
  edit_each_exif(file, blank_gps);
  for (const char* prefix :
       {":gps", ":latitude", ":longitude", ":longtitude"})  // The last is DJI's.
    blank_in_xmp(file, prefix);
  return file;
}

std::string remove_orientation(std::string file) {
  if (file.starts_with(kPngSignature)) return edit_png(file, set_upright);
  edit_each_exif(file, set_upright);
  return file;
}

}  // namespace fovea
