// Modules: shared objects in lib/fovea, which are loaded when first needed. Each keeps a large
// library out of every start that does not use it.
//
// A module has its own copy of any code of ours that it links. So it may not use process-wide
// state: it writes no file, and its errors name no option.
#pragma once

namespace fovea {

// What the module of this name gives by FOVEA_MODULE. Throws Error if it cannot be loaded.
const void* load_module(const char* name);

template <typename Interface>
const Interface& module() {
  static const auto* const loaded = static_cast<const Interface*>(load_module(Interface::kModule));
  return *loaded;
}

}  // namespace fovea

// Makes an object of this type the module's `Interface`.
#define FOVEA_MODULE(Interface, Type)                                   \
  extern "C" [[gnu::visibility("default")]] const void* fovea_module(); \
  const void* fovea_module() {                                          \
    static const Interface* const instance = new Type();                \
    return instance;                                                    \
  }

// A member of an interface that is just a table of a C library's functions. Only the module makes
// such a table, so only it needs the library.
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares the name.
#define FOVEA_FUNCTION(name) decltype(&::name) name = &::name
