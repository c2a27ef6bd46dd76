#include "tables/escape.h"
#include "tables/glib_module.h"
#include "tables/text_file.h"

#include <map>

namespace fovea {

std::string sanitise_text(std::string_view text) {
  std::string plain(text);
  for (char& c : plain) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7F') c = ' ';
  }
  return is_utf8(plain) ? plain
                        : take_string(glib().g_utf8_make_valid(plain.c_str(), -1)).value_or("");
}

std::string escape_html(std::string_view text) {
  static const std::map<char, std::string_view> entities = {
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&apos;"}};
  std::string out;
  for (const char c : sanitise_text(text))
    out += entities.contains(c) ? entities.at(c) : std::string_view(&c, 1);
  return out;
}

std::string encode_base64(std::string_view bytes) {
  return take_string(
             glib().g_base64_encode(reinterpret_cast<const guchar*>(bytes.data()), bytes.size()))
      .value_or("");
}

std::string escape_markdown(std::string_view text) {
  std::string out;
  for (const char c : sanitise_text(text)) {
    if (std::string_view("\\`*_[]<>|&~#$").contains(c)) out += '\\';
    out += c;
  }
  return out;
}

// A bracket or a star that begins a row would be read as part of the \\ before it.
std::string escape_latex(std::string_view text) {
  static const std::map<char, std::string_view> commands = {{'\\', "\\textbackslash{}"},
                                                            {'~', "\\textasciitilde{}"},
                                                            {'^', "\\textasciicircum{}"},
                                                            {'<', "\\textless{}"},
                                                            {'>', "\\textgreater{}"},
                                                            {'|', "\\textbar{}"},
                                                            {'[', "{[}"},
                                                            {']', "{]}"},
                                                            {'*', "{*}"}};
  std::string out;
  for (const char c : sanitise_text(text)) {
    if (std::string_view("#$%&_{}").contains(c)) out += '\\';
    out += commands.contains(c) ? commands.at(c) : std::string_view(&c, 1);
  }
  return out;
}

}  // namespace fovea
