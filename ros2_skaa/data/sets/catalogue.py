"""Which data sets there are, whose they are, and the one call that loads them."""

import lzma
import tarfile
import zipfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from ros2_skaa.data.clips import AS_FILMED, Clip
from ros2_skaa.data.sets import filmed, jhmdb, kinect, mocap, packed
from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.convert import to_body15
from ros2_skaa.skeleton.layouts import BODY15, BODY15_HANDS, JHMDB15, KINECT20, SMPL24, Layout
from ros2_skaa.skeleton.recording import Track

_DAMAGED = (
    OSError,
    ValueError,
    KeyError,
    EOFError,
    tarfile.TarError,
    lzma.LZMAError,
    zipfile.BadZipFile,
)
_UNSTATED = "no terms stated"


@dataclass(frozen=True)
class DataSet:
    read: Callable[..., Iterable[Clip]]  # takes the folder, and for videos the looks too
    layout: Layout  # the joints that `read` gives
    ship: bool  # whether weights that we distribute may be trained on it
    credit: str
    terms: str
    folder: str = ""  # if not the set's name


SETS = {
    "utkinect": DataSet(
        kinect.read_utkinect, KINECT20, True, "Xia, Chen and Aggarwal, 2012", _UNSTATED
    ),
    "kinder_gator": DataSet(
        kinect.read_kinder_gator, KINECT20, True, "Aloba et al., 2018", _UNSTATED
    ),
    "cmu": DataSet(
        mocap.read_cmu,
        mocap.CMU_LAYOUT,
        True,
        "CMU Graphics Lab, mocap.cs.cmu.edu, funded by NSF EIA-0196217",
        "commercial use allowed, with acknowledgement",
    ),
    "kard": DataSet(
        kinect.read_kard, kinect.KARD_LAYOUT, True, "Gaglio, Lo Re and Morana, 2015", "CC BY 4.0"
    ),
    "utd_mhad": DataSet(
        kinect.read_utd_mhad, KINECT20, True, "Chen, Jafari and Kehtarnavaz, 2015", _UNSTATED
    ),
    "nw_ucla": DataSet(
        kinect.read_nw_ucla, KINECT20, True, "Wang, Nie, Xia, Wu and Zhu, 2014", _UNSTATED
    ),
    "sbu": DataSet(kinect.read_sbu, kinect.SBU_LAYOUT, True, "Yun et al., 2012", _UNSTATED),
    "signals": DataSet(
        filmed.read_signals, BODY15_HANDS, True, "RamonRL/GESTURE-PROJECT, 2021", _UNSTATED
    ),
    "gmdcsa24": DataSet(
        filmed.read_gmdcsa24, BODY15_HANDS, True, "Alam et al., 2024", "MIT", folder="falls"
    ),
    "film_actions": DataSet(
        packed.read_film_actions,
        BODY15,
        True,
        "JHMDB (Jhuang et al., 2013), from HMDB51 (Kuehne et al., 2011)",
        "CC BY 4.0 (unconfirmed)",
    ),
    "smartfall": DataSet(
        packed.read_smartfall, BODY15, True, "SmartFallMM, Texas State University", _UNSTATED
    ),
    "reactidle": DataSet(packed.read_reactidle, BODY15, True, "Atxa Landa et al., 2025", "MIT"),
    "precog": DataSet(packed.read_precog, BODY15, True, "Jardim, 2016", "MIT"),
    "dynamic_handover": DataSet(
        packed.read_dynamic_handover, BODY15, True, "Kim, Kim, Pan, Lee and Choi, 2025", _UNSTATED
    ),
    "hdm05": DataSet(
        mocap.read_hdm05,
        mocap.HDM05_LAYOUT,
        False,
        "Müller et al., 2007",
        "CC BY-SA 3.0 (unconfirmed)",
    ),
    "msrc12": DataSet(
        kinect.read_msrc12,
        KINECT20,
        False,
        "Fothergill et al., 2012",
        "non-commercial (unconfirmed)",
    ),
    "humanact12": DataSet(
        mocap.read_humanact12, SMPL24, False, "Guo et al., 2020", "academic use only"
    ),
    "jhmdb": DataSet(jhmdb.read, JHMDB15, False, "Jhuang et al., 2013", _UNSTATED),
}


def load_set(
    name: str, data_root: Path, layout: Layout = BODY15, looks: Sequence[str] = (AS_FILMED,)
) -> list[Clip]:
    """Read `data_root/name`, in `body15` or the set's own layout, sorted by clip name.

    Joints are in metres, right-handed with z up, and NaN where untracked. A camera's tilt is left
    in, as it is in live input. JHMDB is 2D, with y up, and comes in its own layout only. A set of
    videos gives a clip for each of the `looks`, and its own layout has hands.
    """
    if name not in SETS:
        raise InputError(f"unknown data set {name!r}; the sets are {', '.join(SETS)}")
    own, folder = SETS[name].layout, data_root / (SETS[name].folder or name)
    if layout != own and (layout != BODY15 or own.dimensions != 3):
        raise InputError(f"{name} has layout {own.name}, which does not convert to {layout.name}")
    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder")
    try:
        arguments = (folder, looks) if own == BODY15_HANDS else (folder,)
        clips = sorted(SETS[name].read(*arguments), key=lambda clip: clip.name)
    except _DAMAGED as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{folder}: cannot be read as {name}: {cause}") from error
    if not clips:
        raise InputError(f"{folder}: holds no {name} clips")
    return clips if layout == own else [_in_body15(clip, own) for clip in clips]


def _in_body15(clip: Clip, own: Layout) -> Clip:
    tracks = tuple(Track(track.stamps, to_body15(track.joints, own)) for track in clip.tracks)
    return replace(clip, tracks=tracks)
