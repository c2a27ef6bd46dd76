"""Builds the wheel and the archive: fovea with every library that it needs, for any Linux."""
