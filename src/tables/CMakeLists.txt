# Text files and CSV, and escaping.
fovea_folder(
  SOURCES escape.cc escape.h printable.cc table.cc table.h text_file.cc text_file.h
  PUBLIC printable.h
  USES io
  LINKS PkgConfig::GLIB
  TESTS text_file_test.cc)
