# Rasters and borrowed views: resizing, blur, boxes and integral images.
fovea_folder(
  SOURCES boxes.cc boxes.h cpu_features.cc cpu_features.h normalisation.cc normalisation.h
    integral_image.cc integral_image.h kernels.cc kernels.h overlay.cc
    overlay.h resample.cc resample.h simd-inl.h tensor.h views.cc views.h ycbcr.cc ycbcr.h
  PUBLIC levels.h pixel_view.h raster.h
  USES base
  LINKS hwy::hwy
  TESTS resample_test.cc)

# One version each for AVX2, AVX-512 and the baseline. More would only take longer to compile.
target_compile_definitions(fovea-imgproc PUBLIC
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_DL|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE|HWY_NEON_BF16)")
