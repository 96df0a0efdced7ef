"""Cross-subject splits of the small sets."""

from collections.abc import Sequence

from ros2_skaa.data.clips import Clip
from ros2_skaa.errors import InputError

TRAINING_PEOPLE = {
    "utkinect": ("1", "3", "5", "7", "9"),
    "utd_mhad": ("1", "3", "5", "7"),
    # Every other adult, then every other child, in order of number.
    "kinder_gator": ("565", "604", "876", "921", "970", "103", "169", "337", "474", "644"),
}


def split_people(data_set: str, clips: Sequence[Clip]) -> tuple[list[Clip], list[Clip]]:
    """The training clips and the test clips."""
    if data_set not in TRAINING_PEOPLE:
        raise InputError(f"{data_set} has no split by person; {', '.join(TRAINING_PEOPLE)} have")
    trains = TRAINING_PEOPLE[data_set]
    return [c for c in clips if c.subject in trains], [c for c in clips if c.subject not in trains]
