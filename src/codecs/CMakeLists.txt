# Pictures from files and to files. JPEG and plain PNG are read here, and the rest in vips/.
fovea_folder(
  SOURCES background.cc background.h credit.cc credit.h direct_decoder.cc direct_decoder.h encode.cc exif.cc exif.h
    format.cc format.h icc.cc icc.h image.cc jpeg.cc jpeg.h jpeg_dc.cc jpeg_dc.h
    orientation.h picture_file.cc
    picture_file.h png.cc png.h png_reader.cc png_reader.h profile.cc profile.h rle_deflate.cc
    rle_deflate.h traits.h
    vips_codecs.h
  PUBLIC image.h
  USES io tables
  LINKS PkgConfig::CODECS PkgConfig::ISAL
  TESTS image_test.cc)
