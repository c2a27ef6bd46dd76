"""Trains the network of training.py's recipe in PyTorch, and prints the seconds of a step.

Usage: pytorch_peer.py DATA THREADS WARM_UP_STEPS STEPS
"""

import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from pages import describe_cpu
from PIL import Image
from torch import Tensor, nn
from torch.nn import functional as F

from gaze import fixations_of

BATCH, SIZE, WIDTH = 8, (384, 288), 64
# The kernels of each bottleneck's two depthwise convs, and its expanded channels.
STRIDE_16 = [(5, 5, 192), (0, 3, 192), (0, 3, 192), (0, 3, 192), (0, 3, 192), (3, 0, 384)]
STRIDE_32 = [(3, 3, 576), (5, 5, 512), (0, 5, 512), (0, 5, 384), (0, 3, 512), (0, 3, 512)]


def conv(inputs: int, outputs: int, kernel: int = 1, stride: int = 1, groups: int = 1) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, groups=groups, bias=False)
    nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


class Bottleneck(nn.Module):
    def __init__(self, inputs: int, outputs: int, first: int, middle: int, expanded: int) -> None:
        super().__init__()
        self.stride = 1 if inputs == outputs else 2
        layers = [conv(inputs, inputs, first, groups=inputs)] if first else []
        layers += [conv(inputs, expanded), nn.ReLU(True)]
        if middle:
            layers += [conv(expanded, expanded, middle, self.stride, expanded), nn.ReLU(True)]
        self.layers = nn.Sequential(*layers, conv(expanded, outputs))

    def forward(self, x: Tensor) -> Tensor:
        return self.layers(x) + x if self.stride == 1 else self.layers(x)


def stage(inputs: int, outputs: int, blocks: list[tuple[int, int, int]]) -> nn.Module:
    return nn.Sequential(
        *(Bottleneck(outputs if i else inputs, outputs, *block) for i, block in enumerate(blocks))
    )


def separable(inputs: int, outputs: int) -> nn.Module:
    space = nn.Conv2d(inputs, inputs, 5, padding=2, groups=inputs)
    return nn.Sequential(nn.ReLU(), space, nn.Conv2d(inputs, outputs, 1), nn.ReLU(True))


class Network(nn.Module):
    """As src/networks/mobilenet_v4.cc and pyramid.cc, with a blur, a gain and a centre bias."""

    def __init__(self) -> None:
        super().__init__()
        dense = [(3, 32, 3, 2), (32, 32, 3, 2), (32, 32, 1, 1), (32, 96, 3, 2), (96, 64, 1, 1)]
        stem = nn.Sequential(*(nn.Sequential(conv(*own), nn.ReLU(True)) for own in dense))
        self.stages = nn.ModuleList([stem, stage(64, 96, STRIDE_16), stage(96, 128, STRIDE_32)])
        levels = [(128, 2 * WIDTH, 2 * WIDTH), (96, 2 * WIDTH, WIDTH), (64, WIDTH, WIDTH // 2)]
        self.laterals = nn.ModuleList(nn.Conv2d(read, width, 1) for read, width, _ in levels)
        self.blocks = nn.ModuleList(separable(width, out) for _, width, out in levels)
        self.logits = nn.Conv2d(WIDTH // 2, 1, 3, padding=1)
        self.log_blur, self.log_gain = (nn.Parameter(torch.zeros(())) for _ in range(2))
        self.centre_bias = nn.Parameter(torch.zeros(SIZE[1] // 8, SIZE[0] // 8))

    def forward(self, x: Tensor) -> Tensor:
        """Log densities, with a row for each picture."""
        with torch.autocast("cpu", torch.bfloat16, enabled="BF16" in describe_cpu()):
            features = [x := own(x) for own in self.stages]
            x = self.blocks[0](self.laterals[0](features.pop()))
            for lateral, block in zip(self.laterals[1:], self.blocks[1:], strict=True):
                x = block(lateral(features.pop()) + F.interpolate(x, None, 2, "bilinear"))
            logits = self.logits(x)[:, 0].float()
        down, across = (self.blur(side) for side in logits.shape[1:])
        logits = self.log_gain.exp() * (down @ logits @ across.T) + self.centre_bias
        return logits.flatten(1).log_softmax(1)

    def blur(self, side: int) -> Tensor:
        distances = torch.arange(side)[:, None] - torch.arange(side)
        return (-0.5 * (distances / self.log_blur.exp()) ** 2).softmax(1)


def sample(file: Path, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pixels, and each cell's share of the fixations. Half are mirrored."""
    picture = Image.open(file)
    cells = SIZE[1] // 8, SIZE[0] // 8
    extent = (0, picture.height), (0, picture.width)
    target = np.histogram2d(points[:, 1], points[:, 0], cells, extent)[0] / len(points)
    picture.draft("RGB", SIZE)  # Decodes at reduced size, as fovea does.
    resized = picture.resize(SIZE, Image.Resampling.BILINEAR)
    if random.random() < 0.5:
        resized, target = resized.transpose(Image.Transpose.FLIP_LEFT_RIGHT), target[:, ::-1]
    return np.asarray(resized), target.astype(np.float32).ravel()


def main() -> None:
    gaze = list(fixations_of(Path(sys.argv[1])).items())
    threads, warm_up, steps = map(int, sys.argv[2:])
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(0)
    network = Network().to(memory_format=torch.channels_last).eval()  # Norms keep their statistics.
    optimiser = torch.optim.AdamW(network.parameters(), 1e-4, weight_decay=0.01, fused=True)
    times = [time.perf_counter()]
    with ThreadPoolExecutor(threads) as pool:
        for _ in range(warm_up + steps):
            batch = pool.map(lambda own: sample(*own), random.sample(gaze, BATCH))
            pixels, targets = (torch.from_numpy(np.stack(own)) for own in zip(*batch, strict=True))
            inputs = pixels.permute(0, 3, 1, 2).float().sub_(115).div_(58)
            optimiser.zero_grad()
            (-(network(inputs) * targets).sum() / BATCH).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 2, error_if_nonfinite=True)
            optimiser.step()
            times.append(time.perf_counter())
    print((times[-1] - times[warm_up]) / steps)


if __name__ == "__main__":
    main()
