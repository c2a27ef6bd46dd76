"""Finds a 9:16 crop for each picture in a folder, on a Ray cluster.

Usage: python ray_data.py PICTURES OUT

It joins the cluster that RAY_ADDRESS names, or else starts one on this machine. Every node needs
fovea installed, and PICTURES and OUT must be where they all can reach them. OUT gets JSON lines.
"""

import sys
from typing import Any

import fovea
import ray


class Cropper:
    """Ray makes one in each worker, so the model is loaded once there."""

    def __init__(self) -> None:
        self.model = fovea.Model(threads=1)

    def __call__(self, file: dict[str, Any]) -> dict[str, Any]:
        try:
            return {
                "image": file["path"],
                "crops": self.model.crop(file["bytes"], "9:16"),
                "error": "",
            }
        except fovea.Error as error:  # One bad file must not end the job.
            return {"image": file["path"], "crops": None, "error": str(error)}


def main() -> None:
    pictures, out = sys.argv[1:]
    ray.init()
    files = ray.data.read_binary_files(pictures, include_paths=True)
    workers = ray.data.ActorPoolStrategy(size=int(ray.cluster_resources()["CPU"]))
    # Workers reserve no CPU, which leaves Ray room to schedule the reading and the writing.
    files.map(Cropper, compute=workers, num_cpus=0).write_json(out)


if __name__ == "__main__":
    main()
