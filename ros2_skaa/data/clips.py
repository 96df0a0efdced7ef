"""The unit that every data set is read into."""

from dataclasses import dataclass

from ros2_skaa.skeleton.recording import Label, Track

AS_FILMED = "as filmed"  # the look of a video that is left as it is


@dataclass(frozen=True)
class Clip:
    """A labelled recording. A trimmed clip has one label, from its first stamp to its last."""

    name: str
    subject: str  # who performs it: splits never put one subject on both sides
    tracks: tuple[Track, ...]  # one for each person; stamps strictly increase
    labels: tuple[Label, ...]  # actions are plain lower-case words, such as "sit down"
