"""Running a `.tflite` image network on LiteRT."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert.interpreter import Interpreter
from ai_edge_litert.schema_py_generated import ModelT

from ros2_skaa.errors import InputError


class CropNetwork:
    """Computes only the `outputs` named, each checked against its shape. Threads may share it."""

    def __init__(self, path: Path, outputs: Mapping[str, tuple[int, ...]], threads: int) -> None:
        self._threads = threads
        try:
            Interpreter(str(path))  # checks the file, which the pruning takes on trust
            self._content = _pruned(path.read_bytes(), set(outputs))
            interpreter = self._new_interpreter()
        except (ValueError, RuntimeError) as error:
            raise InputError(f"{path} is not a usable model: {error}".strip()) from error
        found = {output["name"]: output for output in interpreter.get_output_details()}
        if {name: tuple(output["shape"]) for name, output in found.items()} != outputs:
            raise InputError(f"{path} is another model: expected the outputs {dict(outputs)}")
        self._outputs = [found[name]["index"] for name in outputs]
        picture = interpreter.get_input_details()[0]
        self._input, self.side = picture["index"], int(picture["shape"][1])
        self._idle = [interpreter]

    def _new_interpreter(self) -> Interpreter:
        interpreter = Interpreter(model_content=self._content, num_threads=self._threads)
        interpreter.allocate_tensors()
        return interpreter

    def run(self, crop: np.ndarray, black: float = 0.0) -> list[np.ndarray]:
        """Pixel values are scaled to run from `black` to 1."""
        try:
            interpreter = self._idle.pop()
        except IndexError:
            interpreter = self._new_interpreter()
        picture = interpreter.tensor(self._input)
        cv2.addWeighted(crop, (1 - black) / 255, crop, 0, black, picture()[0], cv2.CV_32F)
        interpreter.invoke()
        outputs = [interpreter.get_tensor(index)[0] for index in self._outputs]
        self._idle.append(interpreter)
        return outputs


def _pruned(content: bytes, outputs: set[str]) -> bytes:
    """Drop the layers that feed only other outputs: LiteRT would run them all."""
    model = ModelT.InitFromPackedBuf(content, 0)
    graph = model.subgraphs[0]
    graph.outputs = [i for i in graph.outputs if graph.tensors[i].name.decode() in outputs]
    needed, kept = set(graph.outputs), []
    for layer in reversed(graph.operators):
        if needed.intersection(layer.outputs):
            needed.update(layer.inputs)
            kept.append(layer)
    graph.operators = kept[::-1]
    builder = flatbuffers.Builder(len(content))
    builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
    return bytes(builder.Output())
