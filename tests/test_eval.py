import json
from pathlib import Path

import numpy as np
import pytest
from helpers import (
    DATA,
    SHARED,
    correlation,
    densities,
    evaluate,
    fovea,
    make_data_set,
    needs_shared,
    points,
    predict,
    write,
)
from PIL import Image
from scipy.ndimage import gaussian_filter

PROTOCOLS = ["tuebingen", "mit"]
TOLERANCES = {"auc": 1e-4, "auc_judd": 3e-3, "auc_borji": 3e-3, "sauc": 5e-4, "accuracy": 5e-4}
TOLERANCES |= {"nss": 2e-4, "cc": 2e-4, "sim": 2e-4, "mean_iou": 3e-3}
TOLERANCES |= dict.fromkeys(["kl", "ig", "emd", "weighted_iou"], 1e-3)


@pytest.fixture(autouse=True)
def study(in_scratch_folder, photo):
    make_data_set("study", photo)


def means(*arguments):
    return [result["mean"] for result in evaluate("study", *arguments)["results"]]


def refusal(*arguments):
    done = fovea("eval", "--data=study", *arguments, status=2)
    assert done.stdout == ""
    return done.stderr


def hill():
    y, x = np.mgrid[:200, :300]
    return np.round(250 * np.exp(-((x - 130) ** 2 + (y - 100) ** 2) / 3000)) + 1


@needs_shared
@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize(
    "case",
    ["ordinary", "ties", "duplicates", "flat", "sizes", "half-size", "png16", "npy", "outside"],
)
def test_the_reference_cases_match(case, protocol):
    folder = SHARED / "reference/metrics" / case
    expected = json.loads((folder / "expected.json").read_text())[protocol]
    (ours,) = evaluate(folder, "--maps", folder / "predicted", "--protocol", protocol)["results"]
    assert ours["images"].keys() == expected["images"].keys()
    pairs = [(ours["images"][stem], theirs) for stem, theirs in expected["images"].items()]
    tolerances = TOLERANCES | ({"sauc": 3e-3} if protocol == "mit" else {})
    for scores, theirs in [*pairs, (ours["mean"], expected["mean"])]:
        for metric, tolerance in tolerances.items():
            assert scores[metric] == pytest.approx(theirs[metric], abs=tolerance), metric


def test_a_density_is_turned_into_the_right_map_for_each_metric():
    scores = evaluate("study", "--model=default")["results"][0]["images"]["0"]
    density = densities("study/images")[0].astype(float)
    at = tuple(np.array([(y, x) for _, x, y in points("study")[:20]], dtype=int).T)
    counts = np.zeros_like(density)
    np.add.at(counts, at, 1)
    ours, theirs = gaussian_filter(density, 6, mode="constant"), gaussian_filter(counts, 6)
    ranks = density.argsort(axis=None).argsort().reshape(density.shape)
    tenths = np.floor(10 * ranks / ranks.max())
    expected = {
        "nss": (density[at].mean() - density.mean()) / density.std(),
        "ig": np.log2(density[at] * density.size).mean(),
        "auc": np.mean([np.mean(density < value) for value in density[at]]),
        "auc_borji": np.mean((tenths[counts > 0] + 0.5) / 10),
        "cc": correlation(ours, theirs),
        "sim": np.minimum(ours / ours.sum(), theirs / theirs.sum()).sum(),
    }
    assert {metric: scores[metric] for metric in expected} == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_written_densities_score_as_the_model_does(protocol):
    predict("study/images", "--write=density,mit300")
    sources = ["--model=default", "--densities=out/density", "--log-densities=out/mit300"]
    model, stored, logarithms, plain = means(*sources, "--maps=out/density", "--protocol", protocol)
    assert len(model) == 14
    assert stored == pytest.approx(model, abs=1e-6)
    assert logarithms == pytest.approx(model, abs=1e-3)
    assert plain["nss"] == pytest.approx(model["nss"], abs=1e-6)
    assert plain["cc"] != pytest.approx(model["cc"], abs=1e-3)


def test_a_submission_holds_log_densities_at_the_pictures_size():
    predict("study/images", "--write=mit300")
    submitted = np.load("out/mit300/0.npy")
    assert submitted.shape == (200, 300)
    assert np.exp(submitted, dtype=float).sum() == pytest.approx(1, abs=1e-6)


def test_a_map_scores_the_same_however_it_is_stored():
    grey = hill().astype(np.uint8)
    Image.fromarray(grey).save("8.png")
    Image.fromarray(grey).convert("RGB").save("rgb.png")
    Image.fromarray(grey.astype(np.uint16) * 3).save("16.png")
    arrays = [grey, grey.astype(">f8"), np.asfortranarray(grey, "f2"), grey[None, None] * 1e-30]
    for i, array in enumerate(arrays):
        np.save(f"{i}.npy", array)
    Image.fromarray(grey).save("lossy.jpg", quality=95)
    files = ["8.png", "rgb.png", "16.png", "0.npy", "1.npy", "2.npy", "3.npy", "lossy.jpg"]
    first, *others, lossy = means(*(f"--maps={f}" for f in files), "--metrics=auc,nss,cc,kl,ig")
    assert others == [pytest.approx(first)] * 6
    assert lossy["nss"] == pytest.approx(first["nss"], abs=0.01)


def test_information_gain_is_over_the_baseline_given():
    np.save("hill.npy", hill())
    np.save("log.npy", np.log(hill() / hill().sum()))
    both = ["--model=default", "--densities=hill.npy", "--metrics=ig"]
    uniform = evaluate("study", *both)
    model, baseline = (result["mean"]["ig"] for result in uniform["results"])
    for option in ["--ig-baseline=hill.npy", "--ig-log-baseline=log.npy"]:
        gains = [mean["ig"] for mean in means(*both, option)]
        assert gains == pytest.approx([model - baseline, 0], abs=1e-6)
    centre = evaluate("study", *both, "--ig-baseline=centre")
    assert centre["ig_baseline"] == "centre"
    gain = model - uniform["centre"]["mean"]["ig"]
    assert centre["results"][0]["mean"]["ig"] == pytest.approx(gain)


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("kind", ["--maps", "--densities"])
def test_a_flat_map_scores_chance(protocol, kind):
    np.save("flat.npy", np.zeros((7, 9)))
    (scores,) = means(kind, "flat.npy", "--protocol", protocol)
    chance = {"auc": 0.5, "auc_borji": 0.5, "sauc": 0.5, "nss": 0, "cc": 0, "ig": 0}
    assert {metric: scores[metric] for metric in chance} == pytest.approx(chance, abs=1e-9)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_no_score_is_nan_on_the_smallest_sets(protocol):
    Image.new("L", (1, 1)).save("study/images/0.png")
    write("study/fixations.csv", "image,x,y,observer\n0.png,0,0,a\n1.png,5,5,a\n1.png,5,5,b")
    np.save("huge.npy", hill() * 1e300)
    scores = evaluate("study", "--model=default", "--maps=huge.npy", "--protocol", protocol)
    for row in [*scores["results"], scores["centre"], scores["human"]]:
        # JSON has null for NaN and infinity.
        assert all(None not in image.values() for image in row["images"].values())
    assert "auc_judd" not in scores["centre"]["images"]["0"]


def test_threads_change_nothing():
    one, two = (evaluate("study", "--model=default", "--threads", n) for n in (1, 2))
    assert one == two


def test_a_set_of_maps_has_the_metrics_on_maps_and_no_blur():
    Path("study/fixations.csv").unlink()
    Path("study/dataset.json").unlink()
    Path("study/maps").mkdir()
    for i, density in enumerate(densities("study/images")):
        levels = (density / density.max() * 60000).astype(np.uint16)
        Image.fromarray(levels).save(f"study/maps/{i}.png")
    (scores,) = means("--model=default")
    assert "nss" not in scores
    assert [scores[m] for m in ("cc", "sim", "kl")] == pytest.approx([1, 1, 0], abs=0.01)
    assert "nss needs fixations.csv" in refusal("--model=default", "--metrics=nss")


def test_what_is_left_out_is_reported():
    write("study/fixations.csv", "image,x,y\n0.png,5,5\n0.png,9,9\n1.png,-1,5\n")
    done = fovea("eval", "--data=study", "--model=default", "--json")
    scores = json.loads(done.stdout)
    assert list(scores["results"][0]["images"]) == ["0"]
    assert scores["dropped"] == {"fixations": 1, "images": 3}
    assert scores["human"] is None
    for words in ["outside their picture: 1", "no fixation: 3", "no sauc"]:
        assert words in done.stderr


def test_a_damaged_picture_gives_no_score():
    write("study/images/2.png", Path("study/images/2.png").read_bytes()[:9000])
    assert "2.png" in refusal("--model=default")


def test_a_map_that_would_be_misread_gives_no_score():
    predict("study/images", "--write=map,overlay,density,mit300")
    assert "--log-densities" in refusal("--densities=out/mit300")
    assert "with --densities" in refusal("--log-densities=out/density")
    assert "colour" in refusal("--maps=out/overlay")
    assert "its folder map" in refusal("--maps=out")
    Path("out/map/2.png").unlink()
    assert "0 maps for 2.png" in refusal("--maps=out/map")
    for array, cause in [
        (np.array([[1, np.nan]]), "NaN"),
        (np.ones((4, 4, 3)), "shape"),
        (np.array([["a"]]), "type"),
    ]:
        np.save("out/map/2.npy", array)
        error = refusal("--maps=out/map")
        assert "2.npy" in error and cause in error
    write("out/map/2.npy", Path("out/density/2.npy").read_bytes()[:-1])
    assert "cut off" in refusal("--maps=out/map")


def test_wrong_calls():
    assert "nothing to score" in refusal()
    assert "auc_judd" in refusal("--model=default", "--metrics=judd")
    assert "tuebingen" in refusal("--model=default", "--protocol=other")
    assert "own table" in refusal("--model=default", "--csv=study/fixations.csv")
    assert ".html" in refusal("--model=default", "--report=study/images/0.png")


@needs_shared
@pytest.mark.parametrize(("name", "least"), [("mit1003", 2.45), ("osie", 3.0), ("eyecrowd", 2.1)])
@pytest.mark.plain_build
def test_the_default_model_is_accurate_in_every_precision(name, least):
    auto, exact = (
        evaluate(DATA / name / "val", "--model=default", "--metrics=nss", "--precision", precision)
        for precision in ("auto", "fp32")
    )
    auto, exact = (scores["results"][0]["mean"]["nss"] for scores in (auto, exact))
    assert auto >= least
    assert auto == pytest.approx(exact, abs=0.02)


def save_maps(folder, shape, seed=1):
    Path(folder).mkdir(exist_ok=True)
    for i, picture in enumerate(Path("study/images").iterdir()):
        np.save(f"{folder}/{picture.stem}.npy", np.random.default_rng(seed + i).random(shape))


def test_a_set_with_fixations_and_maps_says_which_it_used_and_can_use_either():
    save_maps("study/maps", (200, 300))
    call = ["eval", "--data=study", "--maps=study/maps", "--metrics=cc,nss", "--json"]
    default, chosen = fovea(*call), fovea(*call, "--ground-truth=maps")
    assert "--ground-truth maps" in default.stderr and chosen.stderr == ""
    by_fixations, by_maps = json.loads(default.stdout), json.loads(chosen.stdout)
    assert [by_fixations["ground_truth"], by_maps["ground_truth"]] == ["fixations", "maps"]
    before, after = (scores["results"][0]["mean"] for scores in (by_fixations, by_maps))
    assert before["cc"] < 0.1 and after == {"cc": pytest.approx(1), "nss": before["nss"]}


def test_maps_that_are_transposed_or_in_alpha_are_refused():
    call = ["eval", "--data=study", "--maps=mine", "--metrics=nss"]
    for shape in [(300, 200), (60, 40)]:
        save_maps("mine", shape)
        assert "transposed" in fovea(*call, status=2).stderr
    Image.new("RGB", (200, 300)).save("study/images/0.png")
    fovea(*call)  # One size for pictures of any shape.

    Path("mine/1.npy").unlink()
    pixels = np.zeros((60, 40, 4), np.uint8)
    pixels[20:30, :, 3] = 255
    Image.fromarray(pixels).save("mine/1.png")
    assert "alpha" in fovea(*call, status=2).stderr
