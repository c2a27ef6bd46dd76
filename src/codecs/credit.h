// Who made a picture and who owns it: the metadata that a crop keeps.
#pragma once

#include <string>
#include <string_view>

namespace fovea {

struct Credit {
  // For EXIF. Either may be empty.
  std::string creator;
  std::string copyright;
  std::string xmp;  // A packet with only dc:creator and dc:rights. Empty if there is no credit.

  [[nodiscard]] std::string exif() const;  // Or empty.
};

// From a whole file's XMP, EXIF, IPTC or PNG text.
Credit read_credit(std::string_view file);

}  // namespace fovea
