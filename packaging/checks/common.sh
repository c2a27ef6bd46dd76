# What the checks share. Each runs from the top of the checkout, and works in a scratch folder.
checkout=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp examples/astronaut.jpg examples/heat_map.cc packaging/consumer/CMakeLists.txt "$scratch"
cd "$scratch"

require() {
  command -v "$1" >/dev/null || { echo "This check needs $1, from Debian's $2." >&2; exit 1; }
}

create() {
  prefix=$1
  shift
  "$("$checkout/scripts/find-installer" "$checkout/.deps/bin")" create --yes --quiet \
    --prefix "$prefix" --override-channels "$@" --channel conda-forge
}

# Each takes the prefix of an installation.
check_command() {
  "$1/bin/fovea" crop astronaut.jpg --size 256x256 --format avif -o out --json |
    grep '"focus":{"x":2[0-5][0-9],"y":1[0-4][0-9]}'
  "$1/bin/fovea" predict astronaut.jpg --model shallownet -o out
  test -f "$1/share/bash-completion/completions/fovea"
}

check_python() {
  "$1/bin/python" -c 'import fovea; fovea.Model("shallownet")'
  "$1/bin/python" -c 'import fovea; assert fovea.predict("astronaut.jpg")[80:160, 180:270].sum() > 0.15'
}

check_library() {
  cmake -S . -B consumer -G Ninja -DCMAKE_PREFIX_PATH="$scratch/$1" --log-level=WARNING
  cmake --build consumer
  consumer/heat-map astronaut.jpg map.png | grep 'look most at 2[0-5][0-9], 1[0-4][0-9]'
}
