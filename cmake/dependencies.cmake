# Other projects' libraries. environments/ names their packages.

find_package(Eigen3 QUIET) # The training core does without.
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

if(FOVEA_LIBRARY)
  find_package(CLI11 REQUIRED)
  find_package(dnnl REQUIRED)
  find_package(Eigen3 REQUIRED)
  find_package(indicators REQUIRED)
  find_package(PkgConfig REQUIRED)
  pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)
  pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET lcms2 libexif libjpeg)
  pkg_check_modules(CRYPTO REQUIRED IMPORTED_TARGET libcrypto)
  pkg_check_modules(CURL REQUIRED IMPORTED_TARGET libcurl)
  pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
  pkg_check_modules(ISAL REQUIRED IMPORTED_TARGET libisal)
  pkg_check_modules(VIPS REQUIRED IMPORTED_TARGET libheif libtiff-4 vips-cpp)
  find_library(MATIO matio REQUIRED) # Its pkg-config file names one that HDF5 does not ship.
  find_path(MATIO_HEADERS matio.h REQUIRED)
  add_library(matio UNKNOWN IMPORTED)
  set_target_properties(matio PROPERTIES IMPORTED_LOCATION ${MATIO} INTERFACE_INCLUDE_DIRECTORIES ${MATIO_HEADERS})
  find_path(BEAST boost/beast.hpp REQUIRED)
  find_path(LEMON lemon/network_simplex.h REQUIRED)
endif()

if(FOVEA_TESTS)
  find_package(GTest REQUIRED)
  find_package(onnxruntime REQUIRED)
endif()

if(NOT FOVEA_TRAINER)
  return()
endif()

set(FOVEA_TORCH_DIR "" CACHE PATH "The torch folder of a PyTorch from pip, to use as LibTorch")
if(FOVEA_TORCH_DIR)
  # Its own CMake files ask for the CUDA toolkit, which nothing here needs: fovea has no kernels.
  file(GLOB torch_libraries ${FOVEA_TORCH_DIR}/lib/libc10.so ${FOVEA_TORCH_DIR}/lib/libtorch_cpu.so
                            ${FOVEA_TORCH_DIR}/lib/libtorch_cuda.so)
  if(NOT torch_libraries)
    message(FATAL_ERROR "${FOVEA_TORCH_DIR} is not PyTorch's folder. Give site-packages/torch.")
  endif()
  add_library(torch INTERFACE IMPORTED)
  target_include_directories(torch INTERFACE ${FOVEA_TORCH_DIR}/include)
  # libtorch_cuda registers itself when it is loaded, and no symbol of it is named.
  target_link_libraries(torch INTERFACE -Wl,--no-as-needed ${torch_libraries} -Wl,--as-needed)
else()
  find_package(Torch REQUIRED)
endif()

if(FOVEA_LIBRARY)
  find_package(tomlplusplus REQUIRED)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
