// Nothing is copied but these two fields, so no other can leak.
#include "codecs/credit.h"

#include <algorithm>
#include <format>

#include "base/bytes.h"
#include "base/text.h"
#include "codecs/exif.h"
#include "codecs/png.h"
#include "tables/text_file.h"

namespace fovea {
namespace {

constexpr std::size_t kLongestText = 2'000;  // So that all fits in a JPEG's marker.
constexpr std::size_t kLongestElement = 25'000;

// One field, by its name in each standard.
struct CreditField {
  std::uint16_t exif;
  char iptc;
  std::string_view png;
  std::string_view xmp;
  std::string_view xmp_array;
  std::string_view xmp_attributes;
};
constexpr CreditField kCreator{0x013B, 80, "Author", "dc:creator", "rdf:Seq", ""};
constexpr CreditField kCopyright{0x8298,      116,       "Copyright",
                                 "dc:rights", "rdf:Alt", R"( xml:lang="x-default")"};

struct Metadata {
  std::string_view exif;  // Each is somewhere within these.
  std::string_view xmp;
  std::string_view iptc;  // Its data sets, from the first.
  std::vector<PngChunk> png_texts = {};
};

// Photoshop's resource 0x0404 has an empty name, and then its length.
std::string_view find_iptc(std::string_view bytes) {
  constexpr std::string_view kResource("8BIM\4\4\0\0", 8);
  const std::size_t at = bytes.find(kResource);
  return at == std::string_view::npos
             ? ""
             : bytes.substr(std::min(bytes.size(), at + kResource.size() + 4));
}

std::string_view before_first_scan(std::string_view jpeg) {
  constexpr unsigned kStartOfScan = 0xFFDA;
  const auto number = [&](std::size_t at) { return read_unsigned(jpeg, at, 2, std::endian::big); };
  std::size_t at = 2;
  while (at < jpeg.size() && number(at) != kStartOfScan)
    at += number(at) > 0xFF00 && number(at) < 0xFFFF ? 2 + number(at + 2) : 1;
  return jpeg.substr(0, at);
}

// The pixels are passed over where that is easy. The other formats are slow to decode anyway.
Metadata find_metadata(std::string_view file) {
  constexpr std::uint16_t kXmpTag = 700;
  constexpr std::uint16_t kIptcTag = 33723;
  if (has_tiff_header(file))
    return {file, find_exif_value(file, kXmpTag), find_exif_value(file, kIptcTag)};
  if (file.starts_with("\xFF\xD8")) file = before_first_scan(file);
  if (!file.starts_with(kPngSignature)) return {file, file, find_iptc(file)};
  Metadata found;
  file.remove_prefix(kPngSignature.size());
  while (const std::optional<PngChunk> chunk = take_chunk(file)) {
    if (chunk->type == "eXIf") found.exif = chunk->data;
    if (chunk->type == "tEXt" || chunk->type == "iTXt") found.png_texts.push_back(*chunk);
    if (chunk->type == "iTXt" && chunk->data.starts_with("XML:com.adobe.xmp"))
      found.xmp = chunk->data;
  }
  return found;
}

std::string_view read_iptc(std::string_view sets, char wanted) {
  constexpr std::size_t kHeaderBytes = 5;  // A marker, the record, the data set and the length.
  while (sets.size() > kHeaderBytes && sets[0] == '\x1C') {
    const std::string_view value =
        sets.substr(kHeaderBytes, read_unsigned(sets, 3, 2, std::endian::big));
    if (sets[1] == 2 && sets[2] == wanted) return value;
    sets.remove_prefix(kHeaderBytes + value.size());
  }
  return {};
}

// Each begins with its keyword and a NUL. An iTXt then has a flag that says if it is compressed,
// and more fields that end with NULs.
std::string_view read_png_text(const std::vector<PngChunk>& chunks, std::string_view keyword) {
  for (const auto& [type, data, whole] : chunks) {
    if (data.substr(0, data.find('\0')) != keyword) continue;
    if (type == "tEXt" || read_unsigned(data, keyword.size() + 1, 1, std::endian::big) == 0)
      return data.substr(data.rfind('\0') + 1);
  }
  return {};
}

// EXIF puts a NUL between a photographer's notice and an editor's, and cameras fill with blanks.
std::string read_text(const Metadata& metadata, const CreditField& field) {
  for (const std::string_view value :
       {find_exif_value(metadata.exif, field.exif), read_iptc(metadata.iptc, field.iptc),
        read_png_text(metadata.png_texts, field.png)}) {
    std::string text(value.substr(0, kLongestText));
    std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
    if (!trim(text).empty()) return std::string(trim(text));
  }
  return {};
}

// What is not UTF-8 is in Latin-1, as PNG's text and old IPTC are.
std::string to_xml(const std::string& text) {
  const bool is_latin1 = !is_utf8(text);
  std::string xml;
  for (const unsigned char c : text) {
    const bool is_plain = c != '<' && c != '>' && c != '&' && (c < 0x80 || !is_latin1);
    xml += is_plain ? std::string(1, static_cast<char>(c)) : std::format("&#{};", c);
  }
  return xml;
}

// The file's own element keeps its languages and its several names.
std::string make_element(std::string_view xmp, const CreditField& field, const std::string& text) {
  const std::string closing = std::format("</{}>", field.xmp);
  const std::size_t start = xmp.find(std::format("<{}", field.xmp));
  const std::string_view rest =
      start == std::string_view::npos ? "" : xmp.substr(start, kLongestElement);
  if (const std::size_t end = rest.find(closing); end != std::string_view::npos)
    return std::string(rest.substr(0, end)) + closing;
  if (text.empty()) return {};
  return std::format("<{0}><{1}><rdf:li{2}>{3}</rdf:li></{1}></{0}>", field.xmp, field.xmp_array,
                     field.xmp_attributes, to_xml(text));
}

}  // namespace

Credit read_credit(std::string_view file) {
  const Metadata metadata = find_metadata(file);
  Credit credit{read_text(metadata, kCreator), read_text(metadata, kCopyright), {}};
  const std::string elements = make_element(metadata.xmp, kCreator, credit.creator) +
                               make_element(metadata.xmp, kCopyright, credit.copyright);
  if (elements.empty()) return credit;
  credit.xmp = R"(<x:xmpmeta xmlns:x="adobe:ns:meta/">)"
               R"(<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">)"
               R"(<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/">)" +
               elements + "</rdf:Description></rdf:RDF></x:xmpmeta>";
  return credit;
}

std::string Credit::exif() const {
  std::map<std::uint16_t, std::string> texts = {{kCreator.exif, creator},
                                                {kCopyright.exif, copyright}};
  std::erase_if(texts, [](const auto& text) { return text.second.empty(); });
  return texts.empty() ? "" : make_exif(texts);
}

}  // namespace fovea
