#include "tables/escape.h"

#include <glib.h>

#include <map>

namespace fovea {
namespace {

std::string take_string(const gchar* text) {
  g_autofree const gchar* owned = text;
  return owned;
}

}  // namespace

std::string sanitise_text(std::string_view text) {
  std::string plain(text);
  for (char& c : plain) {
    if (g_ascii_iscntrl(c)) c = ' ';
  }
  return take_string(g_utf8_make_valid(plain.c_str(), -1));
}

std::string escape_html(std::string_view text) {
  return take_string(g_markup_escape_text(sanitise_text(text).c_str(), -1));
}

std::string escape_markdown(std::string_view text) {
  std::string out;
  for (const char c : sanitise_text(text)) {
    if (std::string_view("\\`*_[]<>|&~#$").find(c) != std::string_view::npos) out += '\\';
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
    if (std::string_view("#$%&_{}").find(c) != std::string_view::npos) out += '\\';
    out += commands.contains(c) ? commands.at(c) : std::string_view(&c, 1);
  }
  return out;
}

}  // namespace fovea
