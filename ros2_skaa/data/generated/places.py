"""Where a script can send a hand or a foot. Offsets are centimetres (forward, outward, up)."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ros2_skaa.data.generated import channels as ch


@dataclass(frozen=True)
class Place:
    offset: tuple[float, float, float]
    words: str  # wordings, split by "|"; "{side}" and "{other}" become left or right
    swivel: float = 25
    anchor: str = ""  # one of channels.ANCHORS; the shoulder or the hip if empty
    follows_torso: bool = False
    straight: bool = False

    @cached_property
    def hand_channels(self) -> np.ndarray:
        offset, none = np.array(self.offset) / 100, np.zeros(3)
        offsets = (none, offset) if self.follows_torso else (offset, none)
        weights = [float(anchor == self.anchor) for anchor in ch.ANCHORS]
        return np.concatenate([weights, *offsets, [self.swivel]])


def _straight(offset: tuple[float, float, float], words: str, torso: bool = False) -> Place:
    return Place(offset, words, 35, follows_torso=torso, straight=True)


def _on(anchor: str, offset: tuple[float, float, float], words: str, swivel: float = 35) -> Place:
    return Place(offset, words, swivel, anchor, follows_torso=True)


HAND_PLACES = {
    "hang": Place((4, 4, -53.5), "down by the side|down beside the body", 20),
    # Directions of a straight arm
    "front": _straight((55, 0, 0), "straight forward|out in front at shoulder height|forward"),
    "up": _straight((8, 7, 54), "straight up|high above the head|overhead", torso=True),
    "side": _straight((6, 55, -1), "out to the side|sideways at shoulder height", torso=True),
    "back": _straight((-32, 12, -43), "back behind the body|backward"),
    "down": _straight((8, 5, -54), "straight down|down toward the floor"),
    "frontup": _straight((40, 3, 38), "forward and up|diagonally upward in front"),
    "frontdown": _straight((38, 2, -40), "forward and down|low in front"),
    "sideup": _straight((7, 38, 40), "up and out to the side|diagonally up and out", torso=True),
    "sidedown": _straight((6, 37, -40), "out and down to the side|low out to the side", torso=True),
    "diag": _straight((40, 38, 0), "forward and to the side|out diagonally"),
    "across": _straight((40, -38, -3), "across the body|across the chest to the other side"),
    # Around the body
    "low": Place((27, 0, -31), "in front of the waist|forward at waist height", 15),
    "desk": Place((37, -2, -27), "out at table height|in front at waist level"),
    "ready": Place((28, 0, -11), "in front of the chest|to chest height"),
    "mid": Place((30, 4, -15), "in front of the middle of the chest|before the chest", 35, "neck"),
    "lowmid": Place((28, 4, -34), "in front of the belly|in front of the stomach", 30, "neck"),
    "reach": Place((51, -2, -13), "out in front|far forward|forward, away from the body"),
    "palm": Place((32, 3, 7), "in front of the shoulder|up in front at shoulder height", 20),
    "guard": Place((22, -6, 5), "up in front of the chin|up before the face", 15),
    "view": Place((30, 7, -7), "in front of the face|up to eye level", 25, "head"),
    "high": Place((20, 17, 16), "up beside the head|up to head height", 30),
    "over": _on("head", (6, 9, 22), "above the head|over the head", 70),
    "shelf": Place((37, 0, 33), "high in front|up and forward above head height"),
    "wide": Place((21, 26, -25), "out to the side at waist height|outward, the elbow bent", 10),
    "goal": _on("", (6, 28, 25), "up beside the head with the elbow out|up, the elbow bent", 42),
    "cock": _on("", (-11, 17, 22), "back behind the shoulder|up and back beside the head", 45),
    "rack": _on("", (15, 7, 3), "to shoulder level|just in front of the shoulder", 15),
    "waist": Place((5, 7, -31), "back beside the waist|in by the ribs", 12),
    "floor": Place((8, 0, 0), "to the floor|down to the ground", 30, "floor"),
    # On the body
    "crown": _on("head", (2, 8, 11), "on top of the head|onto the head", 80),
    "brow": _on("head", (13, 9, 0), "to the forehead|to the brow", 60),
    "eye": _on("head", (15, 6, -11), "to the eyes|up to the face"),
    "nose": _on("head", (17, 3, -15), "to the nose|to the face", 25),
    "mouth": _on("head", (17, 5, -19), "to the mouth|up to the lips", 30),
    "chin": _on("head", (14, 3, -23), "to the chin|under the chin", 20),
    "cheek": _on("head", (12, 10, -17), "to the cheek|to the side of the face", 20),
    "ear": _on("head", (10, 13, -15), "to the ear|to the side of the head", 30),
    "nape": _on("head", (-5, 10, 0), "behind the head|to the back of the neck", 90),
    "throat": _on("neck", (13, 4, -1), "to the throat|to the neck"),
    "chest": _on("neck", (15, 7, -14), "to the chest|against the chest", 45),
    "heart": _on("neck", (14, -2, -13), "to the middle of the chest|onto the breastbone", 45),
    "belly": _on("neck", (15, 7, -36), "to the belly|onto the stomach", 55),
    "shoulder": _on("", (12, 6, 5), "to the {side} shoulder|onto the shoulder", 30),
    "farshoulder": _on("neck", (13, -11, -3), "to the {other} shoulder|to the opposite shoulder"),
    "fararm": _on("neck", (15, -15, -19), "to the {other} upper arm|to the opposite arm", 50),
    "farwrist": _on("neck", (28, -2, -21), "to the {other} wrist|to the other forearm", 45),
    "farhip": _on("neck", (14, -11, -41), "to the {other} hip|down to the opposite hip", 55),
    "fold": _on("neck", (17, -10, -22), "across the chest|crossed in front of the chest", 55),
    "clasp": _on("neck", (16, 4, -47), "low in front of the hips|in front of the pelvis", 45),
    "lumbar": _on("hip", (-14, -3, 9), "behind the back|to the lower back", 60),
    "hip": _on("hip", (2, 10, 13), "onto the hip|to the waist with the elbow out", 65),
    "pocket": _on("hip", (7, 8, 3), "to the pocket|down by the hip"),
    "lap": Place((5, 2, 9), "onto the thigh|to the thigh", 30, "thigh"),
    "knee": Place((-2, 1, 8), "to the knee|onto the knee", 35, "knee"),
    "shin": Place((6, 3, 20), "to the shin|down to the lower leg", 30, "ankle"),
    "foot": Place((8, 2, 6), "to the foot|down to the toes", 30, "ankle"),
    "farfoot": Place((8, 0, 6), "to the {other} foot|to the opposite foot", 30, "far ankle"),
}

# A foot sent to one of these leaves the floor. Offsets are from the hip.
FOOT_PLACES = {
    "knee": Place((28, 0, -46), "up with the knee bent|up, knee first", 5),
    "tuck": Place((24, 0, -26), "up with the knee to the chest|up close to the body", 8),
    "lift": Place((8, 0, -67), "off the floor|a little off the ground", 5),
    "heel": Place((-34, 0, -33), "up behind with the knee bent|back toward the buttock", 0),
    "wind": Place((-38, 2, -60), "back|backward with the knee bent", 5),
    "chamber": Place((8, 25, -45), "up to the side with the knee bent|up and out", 45),
    "tree": Place((3, -12, -42), "against the other knee|up along the other leg", 70),
    "overknee": Place((47, -20, -26), "over the other knee|across the other leg", 10),
    "low": Place((48, 0, -68), "forward, low|forward near the floor", 5, straight=True),
    "front": Place((77, 0, -30), "forward|out in front", 5, straight=True),
    "high": Place((82, 2, 10), "high in front|forward above hip height", 5, straight=True),
    "side": Place((3, 55, -62), "out to the side|sideways", 10, straight=True),
    "sidehigh": Place(
        (10, 78, -25), "high out to the side|sideways to hip height", 10, "", False, True
    ),
    "back": Place((-50, 3, -66), "backward|out behind", 5, straight=True),
    "backhigh": Place((-79, 3, -22), "high behind|straight back", 5, straight=True),
    "across": Place((45, -35, -60), "across the body|across in front", 5, straight=True),
    "long": Place((10, 0, -82), "in line with the body|out straight", 5, straight=True),
}
