#include "fovea/image.h"

#include "codecs/exif.h"
#include "imgproc/resample.h"
#include "testing/helpers.h"

namespace fovea {
namespace {

constexpr Size kSize = {96, 64};

Rgb smooth_picture() {
  Random random(1);
  Rgb coarse({4, 3});
  for (std::uint8_t& value : coarse.values) value = static_cast<std::uint8_t>(random.bits());
  return resize(coarse, kSize);
}

double difference(const Rgb& a, const Rgb& b) {
  return test::largest_difference(std::vector<float>(a.values.begin(), a.values.end()),
                                  std::vector<float>(b.values.begin(), b.values.end()));
}

std::string with_orientation(std::string jpeg, char orientation) {
  using namespace std::string_literals;
  return jpeg.insert(2,
                     "\xFF\xE1\0\x22"
                     "Exif\0\0MM\0*\0\0\0\x08\0\1\x01\x12\0\3\0\0\0\1\0"s +
                         orientation + "\0\0\0\0\0\0"s);
}

TEST(Image, ReadsWhatItWritesInEveryFormatAndRefusesHalfOfIt) {
  const Rgb picture = smooth_picture();
  for (const FileFormat format : kFileFormats) {
    SCOPED_TRACE(extension_of(format));
    const std::string file =
        Image::from_pixels(picture).encode_part({{0, 0, 96, 64}, kSize}, format);
    const Image read = Image::from_bytes(file, "whole");
    EXPECT_EQ(read.format(), format);
    EXPECT_LE(difference(read.rgb(), picture),
              format == FileFormat::png || format == FileFormat::tiff ? 0 : 24);
    EXPECT_TRUE(test::fails_with("half: the", [&] {
      return Image::from_bytes(file.substr(0, file.size() / 2), "half").rgb();
    }));
  }
}

TEST(Image, AJpegIsRefusedWhereverItIsCutWhetherItIsHeldOrStreamed) {
  Rgb grey = smooth_picture();
  for (std::size_t i = 0; i < grey.values.size(); ++i) grey.values[i] = grey.values[i / 3 * 3];
  const std::string jpeg = encode_jpeg(grey);
  const Image whole = Image::from_bytes(jpeg, "whole");
  EXPECT_EQ(whole.levels().at(50, 40), whole.rgb().at(50, 40));
  for (std::size_t length = 3; length + 4 < jpeg.size(); length += 11) {
    const auto open = [&] { return Image::from_bytes(jpeg.substr(0, length), "cut"); };
    ASSERT_TRUE(test::fails_with("cut off", [&] { return open().rgb(); })) << length;
    ASSERT_TRUE(test::fails_with("cut off", [&] { return open().levels(); })) << length;
  }
}

TEST(Image, IsUprightByItsExifUnlessThatIsRemoved) {
  const std::string plain = encode_jpeg(smooth_picture());
  const Rgb stored = Image::from_bytes(plain, "plain").rgb();
  const std::string tagged = with_orientation(plain, 6);  // Turn it clockwise.
  const Rgb upright = Image::from_bytes(tagged, "tagged").rgb();
  ASSERT_EQ(upright.size, (Size{64, 96}));
  EXPECT_EQ(upright.at(63, 0, 1), stored.at(0, 0, 1));
  EXPECT_EQ(upright.at(0, 0, 1), stored.at(0, 63, 1));
  EXPECT_EQ(Image::from_bytes(remove_orientation(tagged), "untagged").rgb().values, stored.values);
}

TEST(Image, AViewOfAnyStrideAndOrderGivesWhatItsCopyDoes) {
  const Rgb picture = smooth_picture();
  const Image copy = Image::from_pixels(picture);
  // BGR, bottom row first, and padded, as in a Windows bitmap.
  constexpr std::ptrdiff_t kStride = 3 * 96 + 5;
  std::vector<std::uint8_t> bytes(kStride * 64);
  for (int y = 0; y < 64; ++y) {
    for (int i = 0; i < 3 * 96; ++i)
      bytes[(63 - y) * kStride + i] = picture.at(i / 3, y, 2 - i % 3);
  }
  const Image view = Image::from_view({&bytes[63 * kStride], kSize, ChannelOrder::bgr, -kStride});
  EXPECT_EQ(view.rgb().values, picture.values);
  EXPECT_EQ(view.rgb({31, 17}).values, copy.rgb({31, 17}).values);
  EXPECT_EQ(view.encode_part({{5, 5, 20, 20}, {10, 10}}, FileFormat::png),
            copy.encode_part({{5, 5, 20, 20}, {10, 10}}, FileFormat::png));
  EXPECT_TRUE(test::fails_with(
      "stride in bytes", [&] { Image::from_view({bytes.data(), kSize, ChannelOrder::bgr, 96}); }));
}

TEST(Image, AWhiteLogoIsSeenOverDarkGreyAndABlackOneOverWhite) {
  for (const int ink : {0, 255}) {
    Rgba logo({20, 20});
    for (int y = 5; y < 15; ++y) {
      for (int i = 0; i < 40; ++i) logo.at(5, y, i) = i % 4 == 3 ? 255 : ink;
    }
    EXPECT_EQ(Image::from_rgba(logo).rgb().at(0, 0), ink == 0 ? 255 : 32);
  }
}

TEST(Image, OnlyTheFormatsOfTheAllowListAreOpened) {
  for (const char* other :
       {"P5 1 1 255 x", "%PDF-1.4", "<svg xmlns='http://www.w3.org/2000/svg'/>"})
    EXPECT_TRUE(test::fails_with("not a picture that fovea can read",
                                 [&] { Image::from_bytes(other, "other"); }));
}

TEST(Png, AMapComesBackExactly) {
  Random random(1);
  Grey map({700, 400});  // Several strips.
  for (std::uint8_t& value : map.values) value = static_cast<std::uint8_t>(random.bits());
  EXPECT_EQ(Image::from_bytes(encode_png(map), "map").levels().values,
            converted<float>(map).values);
}

TEST(Png, HoldsRunsOfEveryLengthAndNoise) {
  Random random(1);
  for (const Size size : {Size{1, 1}, {3, 700}, {1000, 300}}) {
    for (const std::size_t longest_run : {1, 6, 600}) {
      Grey picture(size);
      for (auto at = picture.values.begin(); at != picture.values.end();) {
        const auto count = static_cast<std::ptrdiff_t>(1 + random.below(longest_run));
        at = std::fill_n(at, std::min(count, picture.values.end() - at), random.below(256));
      }
      const std::string file = encode_png(picture);
      const Image read = Image::from_bytes(file, "map");
      EXPECT_EQ(read.levels().values, converted<float>(picture).values);
      // That goes through libpng.
      const std::string again =
          read.encode_part({{0, 0, size.width, size.height}, size}, FileFormat::tiff);
      EXPECT_EQ(Image::from_bytes(again, "copy").levels().values, converted<float>(picture).values);
    }
  }
}

}  // namespace
}  // namespace fovea
