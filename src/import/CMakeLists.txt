# Public data sets and eye trackers' exports.
fovea_folder(
  SOURCES archive.cc archive.h archive_module.h public/matio_module.h
    fetch.cc import.cc public/dut_omron.cc public/fixation_matrices.cc
    public/mat_file.cc public/mat_file.h public/mit1003.cc public/nus.cc public/salicon.cc
    public/sets.cc public/sets.h public/withheld.cc selection.cc selection.h source.h
    trackers/exports.cc trackers/exports.h trackers/eyelink_asc.cc trackers/eyelink_report.cc
    trackers/gazepoint.cc trackers/matching.cc trackers/matching.h trackers/named_columns.cc
    trackers/pictures.cc trackers/pictures.h trackers/placement.cc trackers/placement.h
    trackers/pupil.cc trackers/recording.cc trackers/recording.h trackers/smi.cc
    trackers/table_checks.cc trackers/table_checks.h trackers/tobii.cc trackers/trials.cc
    trackers/trials.h trackers/unread_formats.cc trackers/unread_formats.h
  PUBLIC fetch.h import.h
  USES dataset
  TESTS trackers/recording_test.cc)
fovea_table_module(archive archive_module.cc PkgConfig::ARCHIVE)
fovea_table_module(matio public/matio_module.cc matio)
