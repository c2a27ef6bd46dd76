#include "train/synthetic_layouts.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "base/random.h"
#include "codecs/vips_codecs.h"
#include "fovea/image.h"

namespace fovea {
namespace {

using Colour = std::array<std::uint8_t, 3>;

constexpr auto kShapes =
    std::to_array<Size>({{1024, 768}, {1024, 768}, {1280, 720}, {1280, 720}, {768, 1024}});
constexpr auto kFonts =
    std::to_array({"Sans", "Serif", "Ubuntu", "Ubuntu Condensed", "Sans", "Monospace"});

struct Area {
  int left;
  int top;
  int width;
  int height;

  [[nodiscard]] Area inset(int margin) const {
    margin = std::min({margin, width / 4, height / 4});
    return {left + margin, top + margin, width - 2 * margin, height - 2 * margin};
  }
  // Takes a strip off the top, or else off the left.
  Area take(int length, bool from_top) {
    Area strip = *this;
    int& own = from_top ? height : width;
    length = std::min(length, own);
    if (from_top) {
      strip.height = length;
      top += length;
    } else {
      strip.width = length;
      left += length;
    }
    own -= length;
    return strip;
  }
};

class LayoutGenerator {
 public:
  LayoutGenerator(Size size, const std::vector<Example>& pictures, Random random)
      : pictures_(pictures),
        random_(random),
        page_(size),
        font_(kFonts.at(random_.below(kFonts.size()))),
        type_size_(between(11, 20)),
        margin_(between(4, 24)),
        accent_(colour(30, 230)) {}

  Rgb draw() {
    Area rest{0, 0, page_.size.width, page_.size.height};
    const Colour paper = chance(0.75) ? colour(240, 255) : colour(0, 110);
    fill(rest, paper);
    if (chance(0.5)) {
      const int gutter = between(0, rest.width / 7);
      rest = {gutter, 0, rest.width - 2 * gutter, rest.height};
    }
    if (chance(0.75)) header(rest.take(between(45, 110), true), chance(0.5) ? paper : accent_);
    std::vector<Area> blocks = {rest};
    for (int cuts = between(0, 11); cuts > 0; --cuts) cut(blocks);
    for (const Area& area : blocks) block(area.inset(margin_), paper);
    return std::move(page_);
  }

 private:
  bool chance(double probability) { return random_.uniform() < probability; }
  int between(int least, int most) {
    return least + static_cast<int>(random_.below(most - least + 1));
  }
  Colour colour(int least, int most) {
    Colour made{};
    for (std::uint8_t& value : made) value = static_cast<std::uint8_t>(between(least, most));
    return made;
  }
  Colour ink_on(Colour ground) {
    return ground[0] + 2 * ground[1] + ground[2] > 520 ? colour(0, 70) : colour(225, 255);
  }

  std::string words(int count) {
    constexpr std::string_view kConsonants = "bcddfghhkllmnnprrsstttvwy";
    constexpr std::string_view kVowels = "aaeeeiioou";
    std::string text;
    for (int word = 0; word < count; ++word) {
      if (word > 0) text += chance(0.1) ? ", " : " ";
      const std::size_t first = text.size();
      for (int letters = between(2, 8); letters > 0; --letters) {
        const std::string_view kind = letters % 2 == 0 || chance(0.15) ? kVowels : kConsonants;
        text += kind[random_.below(kind.size())];
      }
      if (word == 0 || chance(0.15)) text[first] = static_cast<char>(text[first] - 'a' + 'A');
      if (chance(0.03)) text += message(" ", between(2, 2030));
    }
    return text;
  }

  void cut(std::vector<Area>& blocks) {
    Area& area = blocks[random_.below(blocks.size())];
    const bool across = area.height * random_.uniform(0.8, 2.2) > area.width;
    const int length = across ? area.height : area.width;
    if (length < 240) return;
    const Area strip = area.take(between(length / 4, 3 * length / 4), across);
    blocks.push_back(strip);
  }

  void fill(Area area, Colour paint) {
    for (int y = area.top; y < area.top + area.height; ++y) {
      for (int x = area.left; x < area.left + area.width; ++x)
        std::ranges::copy(paint, &page_.at(x, y));
    }
  }

  // Uses up the top of `area`.
  void write(Area& area, const std::string& text, int size, bool bold, Colour ink,
             bool centred = false) {
    if (area.width < 2 * size || area.height < size) return;
    const Grey cover = vips_codecs().render_text(text, message(font_, bold ? " Bold " : " ", size),
                                                 area.width, centred);
    const Area line = area.take(cover.size.height + size, true);
    const int width = std::min(cover.size.width, line.width);
    const int left = line.left + (centred ? (line.width - width) / 2 : 0);
    for (int y = 0; y < std::min(cover.size.height, line.height); ++y) {
      for (int x = 0; x < width; ++x) {
        for (int c = 0; c < 3; ++c) {
          std::uint8_t& value = page_.at(left + x, line.top + y, c);
          value = static_cast<std::uint8_t>(value + (ink.at(c) - value) * cover.at(x, y) / 255);
        }
      }
    }
  }

  void photograph(Area area) {
    if (area.width < 8 || area.height < 8) return;
    const Example& example = pictures_[random_.below(pictures_.size())];
    const double scale =
        std::max(1.0 * area.width / example.size.width, 1.0 * area.height / example.size.height);
    const auto scaled = [scale](int side) { return static_cast<int>(scale * side) + 1; };
    const Rgb picture = example.picture({scaled(example.size.width), scaled(example.size.height)});
    const auto left = static_cast<std::size_t>((picture.size.width - area.width) / 2);
    const int top = (picture.size.height - area.height) / 3;
    for (int y = 0; y < area.height; ++y) {
      std::copy_n(&picture.row(top + y)[3 * left], 3 * area.width,
                  &page_.at(area.left, area.top + y));
    }
  }

  void button(Area& area) {
    Area face = area.take(3 * type_size_, true);
    face.width = std::min(face.width, between(7, 12) * type_size_);
    fill(face, accent_);
    face.take(type_size_, true);
    write(face, words(1), type_size_, true, ink_on(accent_), true);
  }

  void header(Area area, Colour ground) {
    fill(area, ground);
    area = area.inset(area.height / 4);
    if (chance(0.4)) fill(area.take(area.height, false).inset(2), colour(0, 255));
    Area name = area.take(between(area.width / 4, area.width / 2), false);
    write(name, words(1), 3 * area.height / 4, true, ink_on(ground));
    for (int links = between(0, 7); links > 0; --links) {
      Area link = area.take(7 * type_size_, false).inset(type_size_ / 2);
      write(link, words(1), type_size_, false, ink_on(ground));
    }
  }

  void block(Area area, Colour ground) {
    if (chance(0.25)) {
      ground = chance(0.5) ? colour(200, 255) : colour(0, 255);
      fill(area, ground);
      area = area.inset(type_size_);
    }
    const double kind = random_.uniform();
    if (kind < 0.3) {  // A picture, perhaps under a slogan.
      photograph(area);
      area = area.inset(2 * type_size_);
      area.take(between(0, 3 * area.height / 4), true);
      if (chance(0.5))
        write(area, words(between(1, 4)), between(22, 64), true, colour(235, 255), chance(0.5));
    } else if (kind < 0.5) {  // A list.
      const int height = between(2, 7) * type_size_;
      while (area.height >= height) {
        Area row = area.take(height, true);
        if (height >= 4 * type_size_) photograph(row.take(height, false).inset(4));
        write(row, words(between(1, height / 8)), type_size_, false, ink_on(ground));
      }
    } else {  // An article.
      if (chance(0.5)) photograph(area.take(between(area.height / 3, 2 * area.height / 3), true));
      area.take(type_size_, true);
      write(area, words(between(1, 6)), type_size_ * between(12, 36) / 10, true,
            chance(0.3) ? accent_ : ink_on(ground), chance(0.2));
      for (int i = between(0, 4); i > 0; --i)
        write(area, words(between(8, 50)), type_size_, false, ink_on(ground));
      if (chance(0.4)) button(area);
    }
  }

  const std::vector<Example>& pictures_;
  Random random_;
  Rgb page_;
  const char* font_;
  int type_size_;
  int margin_;
  Colour accent_;
};

}  // namespace

std::vector<Example> make_layouts(int count, const std::vector<GazeSet>& sets, std::uint64_t seed) {
  const auto pictures = std::make_shared<std::vector<Example>>();
  for (const GazeSet& set : sets) std::ranges::copy(set.examples, std::back_inserter(*pictures));
  struct Drawn {
    std::once_flag once;
    std::string jpeg;
  };
  std::vector<Example> layouts;
  for (int i = 0; i < count; ++i) {
    const Size shape = kShapes.at(i % kShapes.size());
    layouts.push_back({shape, [=, drawn = std::make_shared<Drawn>()](Size size) {
                         std::call_once(drawn->once, [&] {
                           drawn->jpeg = encode_jpeg(
                               LayoutGenerator(shape, *pictures, Random(~seed, i)).draw());
                         });
                         return Image::from_bytes(drawn->jpeg, "a layout").rgb(size);
                       }});
  }
  return layouts;
}

}  // namespace fovea
