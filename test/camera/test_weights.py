import shutil
import sys
import tarfile
import zipfile

import pytest

from ros2_skaa.camera.blazepose import BlazePose
from ros2_skaa.camera.weights import DETECTOR, HANDS, LANDMARKS, weights_folder
from ros2_skaa.errors import InputError


@pytest.fixture
def good():
    return weights_folder()


@pytest.fixture
def offer(good, tmp_path, monkeypatch):
    """An empty cache, and a pip that looks only at the wheel made from the files given."""
    monkeypatch.delenv("SKAA_POSE_MODEL", raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PATH", str(tmp_path))  # so no npm
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    def write(files):
        with zipfile.ZipFile(tmp_path / "mediapipe-0.10.21-py3-none-any.whl", "w") as wheel:
            about = "mediapipe-0.10.21.dist-info"
            wheel.writestr(
                f"{about}/METADATA", "Metadata-Version: 2.1\nName: mediapipe\nVersion: 0.10.21"
            )
            wheel.writestr(f"{about}/WHEEL", "Wheel-Version: 1.0")
            for name, source in files.items():
                wheel.write(good / source, f"mediapipe/modules/{name}")

    return write


def test_weights_are_fetched_once_and_again_if_damaged(offer, good, monkeypatch):
    offer({DETECTOR: DETECTOR, LANDMARKS: LANDMARKS, HANDS: HANDS})
    (weights_folder() / LANDMARKS).write_bytes(b"cut off")
    folder = weights_folder()
    assert (folder / LANDMARKS).read_bytes() == (good / LANDMARKS).read_bytes()
    monkeypatch.setattr(sys, "executable", "there is no pip now")
    assert weights_folder() == folder


def test_other_weights_are_not_kept(offer, tmp_path):
    offer({DETECTOR: LANDMARKS, LANDMARKS: LANDMARKS, HANDS: HANDS})
    with pytest.raises(InputError, match="wrong SHA-256"):
        weights_folder()
    assert not list(tmp_path.rglob("*.tflite"))


def test_with_nowhere_to_fetch_from_the_error_says_what_to_do(offer):
    with pytest.raises(InputError, match=r"could not fetch.*SKAA_POSE_MODEL"):
        weights_folder()


def test_npm_is_the_second_source(offer, good, tmp_path):
    with tarfile.open(tmp_path / "packed.tgz", "w") as package:
        package.add(good / DETECTOR, "package/pose_solution_packed_assets.data")
        for name in (LANDMARKS, HANDS):
            package.add(good / name, f"package/{name}")
    (tmp_path / "npm").write_text(f"#!/bin/sh\n/bin/cp '{tmp_path}/packed.tgz' .\n")
    (tmp_path / "npm").chmod(0o755)
    folder = weights_folder()
    assert folder != good and (folder / DETECTOR).read_bytes() == (good / DETECTOR).read_bytes()


def test_a_cache_from_before_hands_still_serves_offline(offer, good, tmp_path, caplog):
    folder = tmp_path / "cache" / "ros2_skaa" / "blazepose"
    shutil.copytree(good, folder, ignore=shutil.ignore_patterns(HANDS))
    assert weights_folder(with_hands=False) == folder and not caplog.text
    assert weights_folder() == folder and "could not fetch" in caplog.text


def test_a_cache_that_cannot_be_written_is_named(offer, tmp_path):
    (tmp_path / "cache").write_text("a file, since permissions do not stop root")
    with pytest.raises(InputError, match=r"cannot be kept in .*cache.*XDG_CACHE_HOME"):
        weights_folder()


def test_a_chosen_folder_is_checked(good, tmp_path):
    with pytest.raises(InputError, match=f"lacks {DETECTOR} and {LANDMARKS}"):
        BlazePose(tmp_path)
    for name in (DETECTOR, LANDMARKS):
        shutil.copy(good / DETECTOR, tmp_path / name)
    with pytest.raises(InputError, match=f"{LANDMARKS} is another model"):
        BlazePose(tmp_path)
    (tmp_path / LANDMARKS).write_bytes((good / LANDMARKS).read_bytes()[:100_000])
    with pytest.raises(InputError, match=f"{LANDMARKS} is not a usable model"):
        BlazePose(tmp_path)
