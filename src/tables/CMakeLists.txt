# Text files and CSV, and escaping.
fovea_folder(
  SOURCES escape.cc escape.h glib_module.h printable.cc table.cc table.h text_file.cc text_file.h
  PUBLIC printable.h
  USES io
  TESTS text_file_test.cc)
fovea_table_module(glib glib_module.cc PkgConfig::GLIB)
