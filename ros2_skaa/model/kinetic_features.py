"""The kinetic skeleton features of Liu et al.: seven kinds of geometry, and motion."""

from collections.abc import Sequence
from itertools import combinations, product

import torch
from torch import Tensor, nn
from torch.nn import functional

from ros2_skaa.errors import InputError
from ros2_skaa.skeleton.layouts import Layout

KINDS = (
    "joint_distances",
    "orientations",
    "joint_line_distances",
    "line_angles",
    "joint_plane_distances",
    "line_plane_angles",
    "plane_angles",
)
_PLANES = (
    ("pelvis", "left_shoulder", "right_shoulder"),
    ("left_shoulder", "left_elbow", "left_wrist"),
    ("right_shoulder", "right_elbow", "right_wrist"),
    ("left_hip", "left_knee", "left_ankle"),
    ("right_hip", "right_knee", "right_ankle"),
)
_MAX_COSINE = 1 - 1e-4  # arccos is infinitely steep at 1
_TINY = 1e-8  # under a square root, keeps coincident and collinear joints finite

Shape = tuple[int, ...]  # the joints of a point, a line or a plane


def lines_of(layout: Layout) -> list[Shape]:
    """Bones, each end joint to its grandparent, and every pair of end joints."""
    parents = layout.parents
    ends = [joint for joint in range(len(parents)) if joint not in parents]
    skips = [(parents[parents[end]], end) for end in ends if parents[parents[end]] >= 0]
    return [*layout.bones, *skips, *combinations(ends, 2)]


class GeometricFeatures(nn.Module):
    """Joints [B, T, V, C] and present [B, T, V] -> features and their 0/1 validity, [B, T, size].

    In 2D all planes are one plane, so the three kinds that use planes are left out.
    """

    lines: Tensor
    planes: Tensor
    touches: Tensor

    def __init__(self, layout: Layout, kinds: Sequence[str] = KINDS) -> None:
        super().__init__()
        if unknown := sorted(set(kinds) - set(KINDS)):
            raise InputError(f"unknown feature {unknown[0]!r}; the kinds are {', '.join(KINDS)}")
        self.kinds = [
            k for k in KINDS if k in kinds and (layout.dimensions == 3 or "plane" not in k)
        ]
        if not self.kinds:
            raise InputError(f"no kind of feature among {list(kinds)} suits layout {layout.name}")
        points: list[Shape] = [(joint,) for joint in range(len(layout.joints))]
        lines = lines_of(layout)
        planes = [tuple(map(layout.index, names)) for names in _PLANES]
        operands = {
            "joint_distances": (points, points),
            "joint_line_distances": (points, lines),
            "line_angles": (lines, lines),
            "joint_plane_distances": (points, planes),
            "line_plane_angles": (lines, planes),
            "plane_angles": (planes, planes),
        }
        used: list[Shape] = []
        for kind in self.kinds:
            if kind == "orientations":
                used += lines * layout.dimensions
                continue
            firsts, seconds = operands[kind]
            pairs = _informative_pairs(firsts, seconds)
            used += [firsts[first] + seconds[second] for first, second in pairs]
            self.register_buffer(kind, torch.tensor(pairs).T.contiguous(), persistent=False)
        self.size = len(used)
        touches = torch.tensor([[float(joint in shape) for shape in used] for (joint,) in points])
        self.register_buffer("touches", touches, persistent=False)
        self.register_buffer("lines", torch.tensor(lines).T.contiguous(), persistent=False)
        self.register_buffer("planes", torch.tensor(planes).T.contiguous(), persistent=False)

    def forward(self, joints: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        # With frames last, every gather copies whole rows and every sum adds whole planes.
        points = joints.flatten(0, 1).permute(2, 1, 0).contiguous()  # [C, V, B * T]
        starts, ends = (points.index_select(1, end) for end in self.lines)
        directions = _unit(ends - starts)
        features = torch.cat(
            [self._measure(kind, points, starts, directions) for kind in self.kinds]
        )
        valid = ((1 - present) @ self.touches == 0).to(joints.dtype)
        return features.T.reshape(valid.shape) * valid, valid

    def _measure(self, kind: str, points: Tensor, starts: Tensor, directions: Tensor) -> Tensor:
        if kind == "orientations":
            return directions.flatten(0, 1)
        pairs = self.get_buffer(kind)

        def first(table: Tensor) -> Tensor:
            return table.index_select(1, pairs[0])

        def second(table: Tensor) -> Tensor:
            return table.index_select(1, pairs[1])

        if kind == "joint_distances":
            return _length(first(points) - second(points))
        if kind == "joint_line_distances":
            offsets, along = first(points) - second(starts), second(directions)
            return _length(offsets - (offsets * along).sum(0) * along)
        if kind == "line_angles":
            return _angle(first(directions), second(directions))
        corners, *others = (points.index_select(1, corner) for corner in self.planes)
        normals = _unit(torch.linalg.cross(others[0] - corners, others[1] - corners, dim=0))
        if kind == "joint_plane_distances":
            return ((first(points) - second(corners)) * second(normals)).sum(0)
        return _angle(
            first(directions if kind == "line_plane_angles" else normals), second(normals)
        )


def motion(joints: Tensor, present: Tensor, lag: int) -> Tensor:
    """Each joint's move since `lag` frames before: zero where either end is not seen."""
    seen_twice = (present[:, lag:] * present[:, :-lag])[..., None]
    return functional.pad((joints[:, lag:] - joints[:, :-lag]) * seen_twice, (0, 0, 0, 0, lag, 0))


def _informative_pairs(firsts: list[Shape], seconds: list[Shape]) -> list[tuple[int, int]]:
    """Index pairs, without symmetric repeats and without shapes that lie in the other."""
    if firsts is seconds:
        return list(combinations(range(len(firsts)), 2))
    pairs = product(range(len(firsts)), range(len(seconds)))
    return [(one, other) for one, other in pairs if not set(firsts[one]) <= set(seconds[other])]


def _length(vectors: Tensor) -> Tensor:
    # A floor, not a sum: the ONNX optimiser takes so small a term for zero and drops it.
    return (vectors * vectors).sum(0).clamp(min=_TINY).sqrt()


def _unit(vectors: Tensor) -> Tensor:
    return vectors / _length(vectors)


def _angle(one: Tensor, other: Tensor) -> Tensor:
    return (one * other).sum(0).clamp(-_MAX_COSINE, _MAX_COSINE).acos()
