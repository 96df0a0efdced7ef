"""What a model folder says about itself."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

FORMAT_VERSION = 2

SamplingKind = Literal["per_frame", "paper", "sliding"]


class Strict(BaseModel):
    """Refuses keys that it does not know, so that a typing mistake is never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Architecture(Strict):
    encoder: Literal["mirror_mlp", "kinetic_cnn", "gcn_transformer"] = "mirror_mlp"
    encoder_options: dict[str, Any] = {}
    hands: bool = False
    head: Literal["contrastive", "mutual_information", "closed_set"] = "contrastive"
    head_options: dict[str, Any] = {}
    text_model: str = "sentence-transformers/all-MiniLM-L6-v2"

    @property
    def reads_text(self) -> bool:
        return self.head != "closed_set"


class Sampling(Strict):
    kind: SamplingKind = "per_frame"
    rate: float = Field(15.0, ge=2, le=120, description="Hz of the densest part of the window")
    frames: int = Field(24, ge=4, le=256, multiple_of=2, description="frames in a window")
    group: int = Field(6, ge=1, description="per_frame: frames between halvings of the density")


class Calibration(Strict):
    """Lines that turn the network's outputs into log-odds."""

    acting_scale: float = 1.0
    acting_bias: float = 0.0
    action_scale: float = 1.0
    action_bias: float = 0.0
    taught_scale: float = 20.0  # applied to the cosine with the closest example
    taught_bias: float = -12.0


class Decision(Strict):
    threshold: float = Field(0.7, gt=0, lt=1, description="probability that starts an event")
    # By name: the least threshold of actions that strangers' other gestures are taken for.
    floors: dict[str, Annotated[float, Field(gt=0, lt=1)]] = {}
    smoothing: float = Field(0.12, ge=0, le=5, description="time constant of the scores, seconds")


class Source(Strict):
    name: str
    credit: str
    terms: str


class Manifest(Strict):
    format_version: int = FORMAT_VERSION
    layout: Literal["body15", "body15_hands"] = "body15"
    architecture: Architecture
    sampling: Sampling
    calibration: Calibration = Calibration()
    decision: Decision = Decision()
    default_actions: list[str]
    trained_actions: list[str]  # names that recordings in the training data were labelled with
    hand_actions: list[str] = []  # names that never start without a seen hand
    alarms: list[str] = []  # names that it is worse to miss than to report falsely
    text_width: int  # of the text model's embeddings; for a closed set, the number of classes
    training_data: list[Source]
    files: dict[str, str] = {}  # file name -> SHA-256
