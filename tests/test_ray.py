"""`make test-ray` installs Ray and runs this."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, fovea, write

cluster_utils = pytest.importorskip("ray.cluster_utils", reason="needs Ray: make test-ray")


def test_the_example_gives_the_commands_crops_on_two_workers(photo, monkeypatch):
    write("in/bad.jpg", "hello")
    for i in range(24):
        photo.crop((4 * i, 0, 300 + 4 * i, 200)).save(f"in/{i}.jpg")
    done = fovea("crop", Path("in").absolute(), "--aspect=9:16", "--json", status=1)
    expected = {
        line["image"]: line.get("crops") for line in map(json.loads, done.stdout.splitlines())
    }

    monkeypatch.setenv("PYTHONPATH", str(ROOT / "build/cmake/python"))
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")  # Which keeps Ray on loopback.
    node = {"object_store_memory": 200 << 20, "node_ip_address": "127.0.0.1"}
    cluster = cluster_utils.Cluster(
        True, head_node_args=node | {"num_cpus": 0, "include_dashboard": False}
    )
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1, **node)
        command = [
            sys.executable,
            ROOT / "examples/ray_data.py",
            Path("in").absolute(),
            Path("out").absolute(),
        ]
        subprocess.run(
            command, env=os.environ | {"RAY_ADDRESS": cluster.address}, check=True, timeout=240
        )
    finally:
        cluster.shutdown()

    rows = [
        json.loads(line) for file in Path("out").iterdir() for line in file.read_text().splitlines()
    ]
    assert {row["image"] for row in rows} == set(expected) and len(rows) == 25
    for row in rows:
        crops = expected[row["image"]]
        assert row["crops"] == (crops and [pytest.approx(crop) for crop in crops])
