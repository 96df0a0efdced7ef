import math

from ros2_skaa.evaluation.tables import summarise


def test_a_figure_that_one_run_lacks_or_could_not_give_spoils_no_other():
    runs = [{"f1": 1.0, "delay": math.nan}, {"f1": 3.0, "delay": 2.0, "rare": 5.0}]
    summary = summarise(runs)
    assert summary["f1"] == (2.0, math.sqrt(2)) and summary["rare"] == (5.0, None)
    assert math.isnan(summary["delay"].mean)
