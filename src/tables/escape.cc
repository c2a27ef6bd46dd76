#include "tables/escape.h"

#include <glib.h>

#include <map>

namespace fovea {
namespace {

std::string taken(const gchar* text) {
  g_autofree const gchar* owned = text;
  return owned;
}

}  // namespace

std::string as_plain(std::string_view text) {
  std::string plain(text);
  for (char& c : plain) {
    if (g_ascii_iscntrl(c)) c = ' ';
  }
  return taken(g_utf8_make_valid(plain.c_str(), -1));
}

std::string as_html(std::string_view text) {
  return taken(g_markup_escape_text(as_plain(text).c_str(), -1));
}

std::string as_markdown(std::string_view text) {
  std::string out;
  for (const char c : as_plain(text)) {
    if (std::string_view("\\`*_[]<>|&~#$").find(c) != std::string_view::npos) out += '\\';
    out += c;
  }
  return out;
}

// A bracket or a star that begins a row would be read as part of the \\ before it.
std::string as_latex(std::string_view text) {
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
  for (const char c : as_plain(text)) {
    if (std::string_view("#$%&_{}").find(c) != std::string_view::npos) out += '\\';
    out += commands.contains(c) ? commands.at(c) : std::string_view(&c, 1);
  }
  return out;
}

}  // namespace fovea
