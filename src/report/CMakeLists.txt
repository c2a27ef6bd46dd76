# Results as JSON, tables, plots and HTML.
fovea_folder(
  SOURCES drafts.cc html.cc json.cc page.cc page.h plot.cc plot.h sheet.cc sheet.h short_names.cc
    short_names.h tables.cc
  PUBLIC json.h report.h
  USES eval fit
  TESTS report_test.cc)
