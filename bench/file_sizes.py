"""Compares the size of default thumbnails with that of libvips' at the same SSIM."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import pyvips
from pages import publish, table
from scipy.ndimage import gaussian_filter
from timing import FOVEA, run

# libvips' default qualities, and others on both sides to interpolate between.
QUALITIES = {"jpg": (60, 75, 85), "webp": (60, 75, 85), "avif": (35, 50, 65)}


def ssim(a: pyvips.Image, b: pyvips.Image) -> float:
    """Of the luma, as Wang et al. 2004 define it."""
    x, y = (own.colourspace("srgb").numpy()[..., :3] @ [0.299, 0.587, 0.114] for own in (a, b))
    mx, my, xx, yy, xy = (gaussian_filter(own, 1.5) for own in (x, y, x * x, y * y, x * y))
    c1, c2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2
    similarity = (2 * mx * my + c1) * (2 * (xy - mx * my) + c2)
    return float(np.mean(similarity / (mx**2 + my**2 + c1) / (xx + yy - mx**2 - my**2 + c2)))


def measure(exact: Path, own: Path, extension: str) -> tuple[int, float, float]:
    """Our bytes, our SSIM, and libvips' bytes at that SSIM, from the same pixels."""
    source = pyvips.Image.new_from_file(str(exact))
    quality = ssim(source, pyvips.Image.new_from_file(str(own)))
    files = [
        source.write_to_buffer(f".{extension}", Q=q, keep="none") for q in QUALITIES[extension]
    ]
    curve = [ssim(source, pyvips.Image.new_from_buffer(file, "")) for file in files]
    return own.stat().st_size, quality, float(np.interp(quality, curve, list(map(len, files))))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", type=Path, help="a folder that holds only pictures")
    parser.add_argument("--count", type=int, default=20)
    arguments = parser.parse_args()

    files = sorted(arguments.pictures.iterdir())[: arguments.count]
    rows = []
    with tempfile.TemporaryDirectory() as out:
        formats = ",".join(["png", *QUALITIES])
        # pyvips sets VIPSHOME, which would hide the modules of another libvips.
        run(
            [
                "env",
                "-u",
                "VIPSHOME",
                FOVEA,
                "crop",
                *files,
                "--size=256x256",
                f"--format={formats}",
                "-o",
                out,
            ]
        )
        exact = sorted(Path(out).rglob("*.png"))
        for extension in QUALITIES:
            own = [measure(file, file.with_suffix(f".{extension}"), extension) for file in exact]
            size, quality, peer = np.mean(own, 0)
            rows.append(
                [f"`{extension}`", f"{quality:.3f}", f"{size / 1000:.1f} kB", f"{size / peer:.2f}"]
            )
    publish(
        "file-sizes",
        table(["Format", "SSIM", "Size", "Times libvips'"], rows),
        f"libvips {pyvips.version(0)}.{pyvips.version(1)}; {len(files)} pictures.",
    )


if __name__ == "__main__":
    main()
