// libarchive's functions, from a module.
#pragma once

#include <archive.h>
#include <archive_entry.h>

#include "base/module.h"

namespace fovea {

struct LibArchive {
  static constexpr const char* kModule = "archive";

  FOVEA_FUNCTION(archive_entry_filetype);
  FOVEA_FUNCTION(archive_entry_pathname);
  FOVEA_FUNCTION(archive_entry_size);
  FOVEA_FUNCTION(archive_error_string);
  FOVEA_FUNCTION(archive_filter_code);
  FOVEA_FUNCTION(archive_format);
  FOVEA_FUNCTION(archive_read_data);
  FOVEA_FUNCTION(archive_read_free);
  FOVEA_FUNCTION(archive_read_new);
  FOVEA_FUNCTION(archive_read_next_header);
  FOVEA_FUNCTION(archive_read_open_filename);
  FOVEA_FUNCTION(archive_read_support_filter_bzip2);
  FOVEA_FUNCTION(archive_read_support_filter_gzip);
  FOVEA_FUNCTION(archive_read_support_filter_xz);
  FOVEA_FUNCTION(archive_read_support_format_tar);
  FOVEA_FUNCTION(archive_read_support_format_zip_seekable);
};

inline const LibArchive& libarchive() { return module<LibArchive>(); }

}  // namespace fovea
