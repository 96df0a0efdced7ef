import numpy as np
import onnxruntime
import pytest
import torch
from scipy.spatial.transform import Rotation

from ros2_skaa.model.encoders.gcn_transformer import GcnTransformer
from ros2_skaa.model.encoders.kinetic_cnn import KineticCnn
from ros2_skaa.model.heads import MutualInformationHead
from ros2_skaa.model.kinetic_features import KINDS, GeometricFeatures, lines_of, motion
from ros2_skaa.skeleton.layouts import BODY15, JHMDB15, NTU25

ENCODERS = {
    "kinetic_cnn": lambda layout, frames: KineticCnn(layout, frames, filters=4),
    "joint_tokens": lambda layout, frames: GcnTransformer(layout, frames, token_width=8),
    "frame_tokens": lambda layout, frames: GcnTransformer(layout, frames, tokens="frame"),
}


def window(batch=2, frames=16, layout=BODY15, missing=0.1):
    torch.manual_seed(0)
    present = (torch.rand(batch, frames, len(layout.joints)) >= missing).float()
    return torch.randn(*present.shape, layout.dimensions) * present[..., None], present


def by_definition(kind, pose):
    """Table I in plain numpy, one feature at a time."""
    unit = lambda v: v / np.linalg.norm(v)  # noqa: E731
    lines = lines_of(BODY15)
    planes = [(0, 3, 6), (3, 4, 5), (6, 7, 8), (9, 10, 11), (12, 13, 14)]
    along = {line: unit(pose[line[1]] - pose[line[0]]) for line in lines}
    normal = {p: unit(np.cross(pose[p[1]] - pose[p[0]], pose[p[2]] - pose[p[0]])) for p in planes}
    joints = range(15)
    return {
        "joint_distances": [np.linalg.norm(pose[a] - pose[b]) for a in joints for b in range(a)],
        "orientations": np.ravel(list(along.values())),
        "joint_line_distances": [
            np.linalg.norm(np.cross(pose[j] - pose[x[0]], along[x]))
            for j in joints
            for x in lines
            if j not in x
        ],
        "line_angles": [np.arccos(along[x] @ along[y]) for x in lines for y in lines if x < y],
        "joint_plane_distances": [
            (pose[j] - pose[p[0]]) @ normal[p] for j in joints for p in planes if j not in p
        ],
        "line_plane_angles": [
            np.arccos(along[x] @ normal[p]) for x in lines for p in planes if set(x) - set(p)
        ],
        "plane_angles": [np.arccos(normal[p] @ normal[q]) for p in planes for q in planes if p < q],
    }[kind]


@pytest.mark.parametrize("kind", KINDS)
def test_features_match_their_definitions(kind):
    joints, present = window(missing=0)
    features, _ = GeometricFeatures(BODY15, [kind])(joints, present)
    expected = by_definition(kind, joints[1, 5].numpy())
    np.testing.assert_allclose(np.sort(features[1, 5]), np.sort(expected), atol=1e-4)


def test_only_orientations_depend_on_the_viewpoint():
    joints, present = window(missing=0)
    turn = torch.tensor(Rotation.random(random_state=1).as_matrix()).float()
    for kind in KINDS:
        features = GeometricFeatures(BODY15, [kind])
        same = features(joints, present)[0].allclose(
            features(joints @ turn + 2, present)[0], atol=2e-3
        )
        assert same == (kind != "orientations")


def test_collinear_and_coincident_joints_stay_finite():
    joints = torch.zeros(2, 1, 15, 3)
    joints[1, ..., 2] = torch.arange(15.0)
    features, _ = GeometricFeatures(BODY15)(joints.requires_grad_(), torch.ones(2, 1, 15))
    features.sum().backward()
    assert features.isfinite().all()
    assert joints.grad.isfinite().all()


def test_motion_looks_back():
    joints = (torch.arange(4.0) ** 2).reshape(1, 4, 1, 1)
    assert motion(joints, torch.ones(1, 4, 1), 1).flatten().tolist() == [0, 1, 3, 5]
    assert motion(joints, torch.ones(1, 4, 1), 2).flatten().tolist() == [0, 0, 4, 8]


@pytest.mark.parametrize("name", ENCODERS)
@pytest.mark.parametrize(("layout", "frames"), [(BODY15, 16), (JHMDB15, 13), (NTU25, 10)])
def test_a_missing_joints_position_is_never_read(name, layout, frames):
    joints, present = window(3, frames, layout)
    encoder = ENCODERS[name](layout, frames).eval()
    embedding = encoder(joints, present)
    assert embedding.shape == (3, encoder.width)
    torch.testing.assert_close(encoder(joints + 5 * (1 - present[..., None]), present), embedding)
    assert not torch.equal(encoder(joints, torch.ones_like(present)), embedding)


def test_without_encodings_the_order_of_frames_is_lost():
    joints, present = window()
    for encodings in (True, False):
        encoder = GcnTransformer(
            BODY15, 16, modalities=["joint"], positional_encodings=encodings
        ).eval()
        same = encoder(joints, present).allclose(
            encoder(joints.flip(1), present.flip(1)), atol=1e-5
        )
        assert same != encodings


class Scored(torch.nn.Module):
    def __init__(self, encoder):
        super().__init__()
        self.encoder, self.head = encoder, MutualInformationHead(encoder.width, 6, hidden=(8, 8))

    def forward(self, joints, present, text):
        return self.head(self.encoder(joints, present), self.head.action_vectors(text))


@pytest.mark.parametrize("name", ["kinetic_cnn", "joint_tokens"])
def test_the_onnx_graph_agrees_at_other_batch_sizes(name, tmp_path):
    network, free = Scored(ENCODERS[name](BODY15, 16)).eval(), torch.export.Dim.DYNAMIC
    example, path = (*window(2), torch.randn(3, 6)), tmp_path / "graph.onnx"
    torch.onnx.export(
        network, example, path, dynamo=True, dynamic_shapes=[{0: free}] * 3, verbose=False
    )
    session = onnxruntime.InferenceSession(path)
    for batch in (1, 5):
        inputs = {"text": torch.randn(batch + 1, 6)}
        inputs["joints"], inputs["present"] = window(batch)
        (logits,) = session.run(None, {key: value.numpy() for key, value in inputs.items()})
        np.testing.assert_allclose(logits, network(**inputs).detach(), atol=1e-4)
