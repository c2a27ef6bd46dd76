#include "tables/text_file.h"

#include "testing/helpers.h"

namespace fovea {
namespace {

using namespace std::string_literals;

TEST(Text, IsUtf8OrWhatABomOrTheCallerNames) {
  EXPECT_EQ(decode_text("f", "\xEF\xBB\xBF\xC3\xA9", {.name = "windows-1252"}), "\xC3\xA9");
  EXPECT_EQ(decode_text("f", "\xFF\xFE\xE9\0"s), "\xC3\xA9");
  EXPECT_EQ(decode_text("f", "\xE9", {.name = "windows-1252"}), "\xC3\xA9");
  EXPECT_EQ(decode_text("f", "\xE9", {.name = ""}), "\xE9");
}

TEST(Text, InAnotherEncodingIsRefusedWithItsLine) {
  for (const char* bytes : {"a\nb\n\xE9,c\n", "a\nb\n\xC3"})
    EXPECT_TRUE(test::fails_with("f:3: cannot be read as UTF-8", [&] { decode_text("f", bytes); }));
}

}  // namespace
}  // namespace fovea
