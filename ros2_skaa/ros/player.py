"""The node that plays a recording as `skeletons`, with its recorded stamps."""

from collections.abc import Iterator
from contextlib import ExitStack
from threading import Event

from pydantic import Field

from ros2_skaa.errors import InputError
from ros2_skaa.inputs.reading import read_input
from ros2_skaa.ros.health import Health
from ros2_skaa.ros.node import SkaaNode
from ros2_skaa.ros.parameters import declare
from ros2_skaa.ros.sending import RECORDING_QUEUE, Playing, PlayingParameters, Sender
from ros2_skaa.skeleton.recording import Frame


class PlayerParameters(PlayingParameters):
    input: str = Field("", description="The recording to play.")
    topic: str = Field("", description="The topic to read, if a bag has several with skeletons.")


class PlayerNode(SkaaNode):
    def __init__(self) -> None:
        super().__init__("player")
        self._settings = declare(self, PlayerParameters)
        if not self._settings.input:
            raise InputError("there is nothing to play: give a recording as `input`")
        self._health = Health(self, lambda: {"frames": self._sender.counts["frames used"]})
        self._sender: Sender = Sender(self, self._health, RECORDING_QUEUE)

    def begin(self, work: ExitStack) -> None:
        work.enter_context(Playing(self, self._health, self._sender, self._settings, self._read))

    def _read(self, closing: Event) -> Iterator[Frame]:
        return read_input(self._settings.input, self._settings.topic)
