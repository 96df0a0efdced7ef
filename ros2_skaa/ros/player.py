"""The node that plays a recording as `skeletons`, with its recorded stamps."""

from functools import partial
from threading import Event

from pydantic import Field

from ros2_skaa.errors import InputError
from ros2_skaa.inputs.reading import read_input
from ros2_skaa.ros.health import Health
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.parameters import declare
from ros2_skaa.ros.playing import Playing, PlayingParameters


class PlayerParameters(PlayingParameters):
    input: str = Field("", description="The recording to play.")
    topic: str = Field("", description="The topic to read, if a bag has several with skeletons.")


class PlayerNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("player")
        settings = declare(self, PlayerParameters)
        if not settings.input:
            raise InputError("there is nothing to play: give a recording as `input`")
        self._closing = Event()
        health = Health(self, lambda: {"frames": self._playing.frames_played})
        read = partial(read_input, settings.input, settings.topic)
        self._playing: Playing = Playing(self, health, settings, read, self._closing)
        self._playing.start()

    def close(self) -> None:
        self._closing.set()
        self._playing.join()
