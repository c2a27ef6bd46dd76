#!/bin/sh
# The command that pip installs. It runs the program in the package, without starting Python.
self=$0
[ ! -L "$self" ] || self=$(readlink -f "$self")
case $self in */*) prefix=${self%/*}/.. ;; *) prefix=.. ;; esac
# The last is where `pip install --target` puts it.
for site in "$prefix"/lib*/python3*/*-packages "$prefix"; do
  [ ! -d "$site/@STEM@.dist-info" ] || exec "$site/fovea/bin/fovea" "$@"
done
exec "$prefix/bin/python3" -m fovea "$@"
