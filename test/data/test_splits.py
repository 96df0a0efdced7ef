import pytest

from ros2_skaa.data.sets import load_set
from ros2_skaa.data.splits import FAMILIES, NAMES, class_split, draw_splits, split_people


@pytest.mark.parametrize("data_set", FAMILIES)
def test_splits_are_disjoint_and_keep_families_whole(data_set):
    splits = [class_split(data_set, name) for name in NAMES]
    withheld = [name for split in splits for name in split.withheld]
    assert len(withheld) == len(set(withheld))
    for split in splits:
        assert len(split.unseen) == 5
        assert set(split.unseen) <= set(split.withheld)
        for family in map(set, FAMILIES[data_set]):
            assert family <= set(split.withheld) or family.isdisjoint(split.withheld)


@pytest.mark.parametrize("data_set", FAMILIES)
def test_the_committed_splits_are_what_the_seed_draws(data_set, shared_data):
    clips = load_set(data_set, shared_data)
    classes = {clip.labels[0].action for clip in clips}
    assert set().union(*FAMILIES[data_set]) <= classes
    assert draw_splits(data_set, classes) == {name: class_split(data_set, name) for name in NAMES}
    training, test = ({clip.subject for clip in side} for side in split_people(data_set, clips))
    assert len(training) == len(test)
    assert training.isdisjoint(test)
