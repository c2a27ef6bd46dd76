# Pictures from files and to files: libjpeg and ISA-L, and libvips for the rest.
fovea_folder(
  SOURCES background.cc background.h bmp.cc bmp.h colour.cc colour.h decoder.cc decoder.h encode.cc
    encode_part.cc exif.cc exif.h format.cc format.h heif.cc image.cc image_impl.h jpeg.cc jpeg.h
    levels.cc orientation.h png.cc png.h profile.cc profile.h render_text.cc render_text.h
    samples.cc samples.h save.cc save.h tiff.cc traits.h vips.cc vips.h vips_fork.cc vips_fork.h
    webp.cc
  PUBLIC image.h
  USES io
  LINKS PkgConfig::CODECS PkgConfig::ISAL
  TESTS image_test.cc)
