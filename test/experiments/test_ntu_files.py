import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ros2_skaa.data.sets.ntu import class_names, class_split, open_store
from ros2_skaa.data.sets.ntu.protocol import named_recording
from ros2_skaa.data.sets.ntu.skeleton_files import parse_skeleton
from ros2_skaa.errors import InputError

ALONE, PAIR = "S001C001P001R001A001", "S002C002P003R001A055"


def write(kind, generated, folder, clips):
    if kind == "loose":
        for name, bodies in clips.items():
            (folder / f"{name}.skeleton").write_text(generated.skeleton_text(bodies))
    elif kind == "zip":
        generated.write_zip(folder / "nturgbd_skeletons_s001_to_s017.zip", clips)
    elif kind == "npz":
        generated.write_ctr_gcn(path := folder / "NTU60_CS.npz", clips)
        return path
    else:
        generated.write_pyskl(path := folder / "ntu60_3danno.pkl", clips, int(kind[-1]))
        return path
    return folder


@pytest.mark.parametrize("kind", ["loose", "zip", "pickle2", "pickle4", "pickle5", "npz"])
def test_every_format_gives_the_same_clips(kind, generated_ntu, tmp_path):
    clips = {name: generated_ntu.perform(name, 20) for name in (ALONE, PAIR)}
    clips[ALONE][:, [0, 7]] = 0  # frames with no body
    clips[PAIR][1, :4] = 0  # the second person comes late
    store = open_store(write(kind, generated_ntu, tmp_path, clips), tmp_path / "cache")
    assert store.labels.tolist() == [0, 54]
    (alone,), (first, second) = store.tracks(0), store.tracks(1)
    z_up = [2, 0, 1]
    np.testing.assert_allclose(
        alone.joints, np.delete(clips[ALONE][0], [0, 7], 0)[..., z_up], atol=3e-3
    )
    np.testing.assert_allclose(first.joints, clips[PAIR][0][..., z_up], atol=3e-3)
    np.testing.assert_allclose(second.joints[4:], clips[PAIR][1, 4:][..., z_up], atol=3e-3)
    assert np.isnan(second.joints[:4]).all()


def test_ghosts_go_and_a_changed_id_is_joined(generated_ntu):
    (actor,) = generated_ntu.perform(ALONE, 40)
    early = (np.arange(40) < 20)[:, None, None]
    chair = actor[..., [1, 0, 2]] * np.linspace(1, 2, 40)[:, None, None]  # moves most, but is wide
    flicker = (actor + 1) * (np.arange(40) < 5)[:, None, None]
    text = generated_ntu.skeleton_text(np.stack([chair, flicker, actor * early, actor * ~early]))
    np.testing.assert_allclose(parse_skeleton(text.encode()), [actor], atol=1e-5)


def test_someone_lying_down_alone_is_no_ghost(generated_ntu):
    lying = generated_ntu.perform(ALONE, 20)[..., [1, 0, 2]]
    np.testing.assert_allclose(
        parse_skeleton(generated_ntu.skeleton_text(lying).encode()), lying, atol=1e-5
    )


def test_listed_and_empty_clips_are_skipped(generated_ntu, tmp_path):
    clips = {name: generated_ntu.perform(name, 12) for name in (ALONE, PAIR)}
    clips["S001C001P001R001A002"] = np.zeros((1, 9, 25, 3))
    listing = tmp_path / "NTU_RGBD_samples_with_missing_skeletons.txt"
    listing.write_text(f"These samples are incomplete.\nIgnore them.\n\n{ALONE}\r\n")
    store = open_store(write("zip", generated_ntu, tmp_path, clips), tmp_path / "cache")
    assert store.labels.tolist() == [54]


def test_a_lone_person_copied_into_both_places_counts_once(generated_ntu, tmp_path):
    clips = {ALONE: generated_ntu.perform(ALONE, 12).repeat(2, axis=0)}
    store = open_store(write("npz", generated_ntu, tmp_path, clips), tmp_path / "cache")
    assert len(store.tracks(0)) == 1
    with pytest.raises(InputError, match="prepared for another partition than xview"):
        store.sides("ntu60", "xview")
    with pytest.raises(InputError, match="59 classes of ntu60 have no clips"):
        store.sides("ntu60", "xsub")


def test_a_pickle_runs_no_code(tmp_path):
    marker = tmp_path / "ran"

    class Toucher:
        def __reduce__(self):
            return open, (str(marker), "w")

    (tmp_path / "ntu.pkl").write_bytes(pickle.dumps({"annotations": [Toucher()]}))
    with pytest.raises(InputError, match=r"ntu\.pkl: .*open, which is not plain data"):
        open_store(tmp_path / "ntu.pkl", tmp_path / "cache")
    assert not marker.exists()


@pytest.mark.parametrize("kind", ["loose", "zip", "pickle2", "npz"])
def test_a_cut_file_is_named_and_leaves_no_cache(kind, generated_ntu, tmp_path):
    source = write(kind, generated_ntu, tmp_path, {ALONE: generated_ntu.perform(ALONE, 12)})
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    with pytest.raises(InputError, match=file.name):
        open_store(source, tmp_path / "cache")
    assert [path.name for path in (tmp_path / "cache").iterdir()] == ["ntu.lock"]


@given(
    seen=st.lists(st.booleans(), min_size=1, max_size=16),
    ending=st.sampled_from(["\n", "\r\n\r\n"]),
)
def test_any_pattern_of_absence_survives_the_text(generated_ntu, seen, ending):
    bodies = generated_ntu.perform(ALONE, len(seen)) * np.array(seen)[:, None, None]
    parsed = parse_skeleton(generated_ntu.skeleton_text(bodies).replace("\r\n", ending).encode())
    np.testing.assert_allclose(parsed, bodies[: any(seen)], atol=1e-5)


def test_official_partitions_and_classes():
    def trains(name):
        return named_recording(name, None).trains

    assert trains(ALONE) == {"xsub": True, "xview": False, "xset": False}
    assert trains(PAIR) == {"xsub": False, "xview": True, "xset": True}
    people = [trains(f"S001C001P{person:03}R001A001")["xsub"] for person in range(1, 107)]
    assert (sum(people[:40]), sum(people)) == (20, 53)
    assert len(set(class_names("ntu120"))) == 120
    assert class_split("ntu60", "synse").unseen[:2] == ("reading", "writing")
