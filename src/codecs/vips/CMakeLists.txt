# A module for all other formats and colour spaces: libvips, with libheif and libtiff.
fovea_folder(MODULE
  SOURCES bmp.cc bmp.h colour.cc colour.h decoder.cc decoder.h heif.cc heif.h levels.cc levels.h
    padding.cc padding.h picture.cc samples.cc samples.h save.cc save.h tiff.cc vips.cc vips.h vips_fork.cc vips_fork.h
    webp.cc
  USES codecs
  LINKS PkgConfig::VIPS)
if(FOVEA_BUNDLE)
  target_compile_definitions(fovea-codecs-vips PRIVATE FOVEA_BUNDLE)
endif()
