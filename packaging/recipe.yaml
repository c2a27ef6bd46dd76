# The conda package: the command, the C++ library, the Python package and the completions.
package:
  name: fovea
  version: 0.3.0

source:
  path: ..

build:
  script:
    - cmake -S . -B build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
      -DFOVEA_PYTHON=ON -DPython_EXECUTABLE="$PYTHON"
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build
    - cp -r build/python/fovea "$SP_DIR"

requirements:
  build:
    - ${{ compiler("cxx") }} >=16
    - cmake >=4.4
    - ninja
    - pkg-config
  # The libraries of environments/build.txt. Each says itself what it needs at run time.
  host:
    - python 3.12.*
    - nanobind
    - onednn * threadpool*
    - libvips >=8.15
    - libjpeg-turbo
    - libtiff
    - libheif
    - libexif
    - lcms2
    - isa-l
    - openssl
    - libcurl
    - libarchive
    - libmatio >=1.5.30
    - lemon
    - eigen
    - libhwy
    - cli11
    - libboost-headers
    - nlohmann_json
    - indicators
    - zlib
    - glib
    - expat
    - liblzma-devel
    - libxml2-devel
  run:
    - python
    - numpy
    - onednn * threadpool*

about:
  summary: Predicts where people look in a picture
  license: MIT
  license_file: LICENSE
