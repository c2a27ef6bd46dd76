"""Writes the files that Pillow and libvips do not."""

import struct
import zlib
from itertools import accumulate

from helpers import encoded


def png_chunk(kind, data):
    body = kind.encode() + data
    return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))


def png_with(picture, at=33, **chunks):
    """By default they come right after the header. -12 is just before the end."""
    png = encoded(picture, "PNG")
    return png[:at] + b"".join(png_chunk(*chunk) for chunk in chunks.items()) + png[at:]


def bmp(width, height, bits, compression, palette_or_masks, pixels):
    start = 54 + len(palette_or_masks)
    header = struct.pack(
        "<IIIIiiHHI", start + len(pixels), 0, start, 40, width, height, 1, bits, compression
    )
    return b"BM" + header + bytes(20) + palette_or_masks + pixels


def tiff(array, tags=None, tiles=None):
    """Of height x width x channels. A tag is bytes, or a list of numbers. The pixels come last."""
    height, width, channels = array.shape
    blocks = tiles or [array.tobytes()]
    offsets, counts = (324, 325) if tiles else (273, 279)
    tags = {
        256: [width],
        257: [height],
        258: [8 * array.itemsize] * channels,
        262: [2 if channels >= 3 else 1],
        277: [channels],
        339: [{"u": 1, "i": 2, "f": 3}[array.dtype.kind]] * channels,
        offsets: [0] * len(blocks),
        counts: [len(block) for block in blocks],
    } | (tags or {})

    def head():
        entries, values = b"", b""
        for tag, value in sorted(tags.items()):
            is_bytes = isinstance(value, bytes)
            data = value if is_bytes else struct.pack(f"<{len(value)}I", *value)
            place = struct.pack("<I", 14 + 12 * len(tags) + len(values))
            entries += struct.pack("<HHI", tag, 7 if is_bytes else 4, len(value))
            entries += data if len(data) == 4 else place
            values += b"" if len(data) == 4 else data
        return b"II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4) + values

    tags[offsets] = list(accumulate(tags[counts][:-1], initial=len(head())))
    return head() + b"".join(blocks)
