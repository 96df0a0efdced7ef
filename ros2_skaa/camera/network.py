"""Running a `.tflite` image network on LiteRT, rewritten so that it takes half the time.

Layers that feed no wanted output are dropped, and the trunk of a known network runs in 8 bits.
"""

import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any, cast

import cv2
import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType

from ros2_skaa.camera.weights import is_intact
from ros2_skaa.errors import InputError

# For each of the makers' files, the lowest and highest value of each tensor that may be in 8 bits.
# `python -m benchmarks.eight_bits --ranges` measures them.
RANGES = Path(__file__).with_name("ranges.json")

Ranges = Mapping[int, Sequence[float]]

_KINDS, _TYPES = schema.BuiltinOperator, schema.TensorType
_OUTPUT_CHANNELS = {_KINDS.CONV_2D: 0, _KINDS.DEPTHWISE_CONV_2D: 3}  # the axis, in the weights
_KEEP_SCALE = (_KINDS.PAD, _KINDS.RESIZE_BILINEAR)
_UNPACKING = (_KINDS.DEQUANTIZE, _KINDS.DENSIFY)  # of stored weights


class CropNetwork:
    """Computes only the `outputs` named, each checked against its shape. Threads may share it."""

    def __init__(self, path: Path, outputs: Mapping[str, tuple[int, ...]], threads: int) -> None:
        self._threads = threads
        try:
            Interpreter(str(path))  # checks the file, which the rewriting takes on trust
            self._content = _rewritten(path, outputs)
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


def _rewritten(path: Path, outputs: Collection[str]) -> bytes:
    layers = Layers(path.read_bytes())
    wanted = [i for i in layers.graph.outputs if layers.graph.tensors[i].name.decode() in outputs]
    if is_intact(path):
        ranges = json.loads(RANGES.read_bytes())[path.name]
        layers.to_eight_bits({int(tensor): limits for tensor, limits in ranges.items()})
    return layers.packed(wanted)


class Layers:
    """A network's graph, open for editing. Tensors are known by their numbers."""

    def __init__(self, content: bytes) -> None:
        self._model = schema.ModelT.InitFromPackedBuf(content, 0)
        self.graph = self._model.subgraphs[0]

    def computing(self) -> list[Any]:
        """Those that depend on the picture."""
        return [layer for layer in self.graph.operators if self._kind(layer) not in _UNPACKING]

    def packed(self, outputs: Sequence[int]) -> bytes:
        """Without the layers that feed only other outputs: LiteRT would run them all."""
        model, graph, needed, kept = copy(self._model), copy(self.graph), set(outputs), []
        for layer in reversed(graph.operators):
            if needed.intersection(layer.outputs):
                needed.update(layer.inputs)
                kept.append(layer)
        model.subgraphs, graph.operators, graph.outputs = [graph], kept[::-1], list(outputs)
        stored = {graph.tensors[tensor].buffer for tensor in needed if tensor >= 0}
        model.buffers = [
            b if n in stored else schema.BufferT() for n, b in enumerate(model.buffers)
        ]
        builder = flatbuffers.Builder()
        builder.Finish(model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())

    def to_eight_bits(self, ranges: Ranges) -> None:
        """The layers whose inputs and output all have a range, by LiteRT's quantization spec."""
        chosen = [
            layer
            for layer in self.computing()
            if layer.inputs[0] in ranges
            and layer.outputs[0] in ranges
            and self._kind(layer) in (*_OUTPUT_CHANNELS, *_KEEP_SCALE, _KINDS.ADD)
        ]
        convolutions = [layer for layer in chosen if self._kind(layer) in _OUTPUT_CHANNELS]
        stored = self._values([tensor for layer in convolutions for tensor in layer.inputs[1:]])
        twins: dict[int, int] = {}  # each tensor's in 8 bits

        def converted(layer: Any) -> Iterator[Any]:
            kind, (output,), inputs = self._kind(layer), layer.outputs, list(layer.inputs)
            for tensor in inputs:
                if tensor in ranges and tensor not in twins:
                    twins[tensor] = self._tensor(tensor, *_scale_and_zero(ranges[tensor]))
                    yield self._layer(_KINDS.QUANTIZE, tensor, twins[tensor])
            layer.inputs = [twins.get(tensor, tensor) for tensor in inputs]
            given = self.graph.tensors[layer.inputs[0]].quantization
            if kind in _OUTPUT_CHANNELS:
                layer.inputs[1:] = self._weights(inputs[1:], stored, _OUTPUT_CHANNELS[kind], given)
            own = _scale_and_zero(ranges[output])
            scale, zero = (given.scale, given.zeroPoint) if kind in _KEEP_SCALE else own
            twins[output] = self._tensor(output, scale, zero)
            layer.outputs = [twins[output]]
            yield layer
            yield self._layer(_KINDS.DEQUANTIZE, twins[output], output)  # `packed` drops most

        self.graph.operators = [
            each
            for layer in self.graph.operators
            for each in (converted(layer) if layer in chosen else [layer])
        ]

    def _values(self, tensors: Sequence[int]) -> dict[int, np.ndarray]:
        """Weights, however they are stored. The delegate would leave them unwritten."""
        plain = OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES
        reader = Interpreter(
            model_content=self.packed(tensors), experimental_op_resolver_type=plain
        )
        reader.allocate_tensors()
        reader.invoke()
        return {tensor: reader.get_tensor(int(tensor)) for tensor in tensors}

    def _weights(
        self, tensors: Sequence[int], stored: Mapping[int, np.ndarray], axis: int, given: Any
    ) -> list[int]:
        """A convolution's kernel and bias, with a scale for each output channel."""
        kernel, bias = (stored[tensor] for tensor in tensors)
        others = tuple(other for other in range(4) if other != axis)
        steps = np.abs(kernel).max(others, keepdims=True).clip(1e-4) / 127
        scale, zero = steps.ravel(), np.zeros(len(bias))
        whole_bias = np.rint(bias / (scale * given.scale)).clip(-(2**30), 2**30)
        return [
            self._tensor(tensors[0], scale, zero, axis, np.rint(kernel / steps).astype(np.int8)),
            self._tensor(tensors[1], scale * given.scale, zero, 0, whole_bias.astype(np.int32)),
        ]

    def _tensor(
        self, like: int, scale: Any, zero: Any, axis: int = 0, values: np.ndarray | None = None
    ) -> int:
        tensor, buffer = schema.TensorT(), cast(Any, schema.BufferT())  # its lists may be arrays
        tensor.shape, tensor.buffer = self.graph.tensors[like].shape, len(self._model.buffers)
        tensor.type = _TYPES.INT8 if values is None or values.itemsize == 1 else _TYPES.INT32
        line = tensor.quantization = cast(Any, schema.QuantizationParametersT())
        line.scale, line.zeroPoint = np.asarray(scale, np.float32), np.asarray(zero, np.int64)
        line.quantizedDimension = axis
        buffer.data = None if values is None else values.ravel().view(np.uint8)
        self._model.buffers.append(buffer)
        self.graph.tensors.append(tensor)
        return len(self.graph.tensors) - 1

    def _layer(self, kind: int, source: int, target: int) -> Any:
        layer, code = schema.OperatorT(), schema.OperatorCodeT()
        code.builtinCode = code.deprecatedBuiltinCode = kind
        code.version = 2  # the first with signed bytes
        layer.opcodeIndex = len(self._model.operatorCodes)
        layer.inputs, layer.outputs = [source], [target]
        self._model.operatorCodes.append(code)
        return layer

    def _kind(self, layer: Any) -> int:
        code = self._model.operatorCodes[layer.opcodeIndex]
        return max(code.builtinCode, code.deprecatedBuiltinCode)


def _scale_and_zero(limits: Sequence[float]) -> tuple[list[float], list[int]]:
    lowest, highest = limits
    scale = (highest - lowest) / 255
    return [scale], [round(-128 - lowest / scale)]
