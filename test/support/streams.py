"""Generated motion, and playing it through an `Anticipator`."""

from ros2_skaa.data.generated.scenes import perform_in_turn


def act(*actions, seed=0, rate=30.0):
    """act("wave", 2.0, "sit down") is one person's track; a number is that many idle seconds."""
    return perform_in_turn(actions, seed, rate, heading=0).tracks[0]


def play(anticipator, stamps, joints, scene=None):
    frames = zip(stamps, joints, strict=True)
    return [anticipator.step(stamp, {"1": pose}, scene) for stamp, pose in frames]


def events_of(results):
    return [event for result in results for event in result.events]


def started(results):
    return [event for event in events_of(results) if event.kind == "started"]


def story(results):
    """Each event as its action, with "started" or the reason that it closed."""
    return [(event.action, event.reason or event.kind) for event in events_of(results)]
