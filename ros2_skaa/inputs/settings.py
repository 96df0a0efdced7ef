"""The settings that the command and the nodes share for inputs from a camera."""

from typing import TYPE_CHECKING

from pydantic import BaseModel, Field, ValidationError, field_validator

from ros2_skaa.errors import InputError, describe_invalid

if TYPE_CHECKING:
    from ros2_skaa.camera.placement import Locator, Lookup


class PlacementSettings(BaseModel):
    fixed_frame: str = Field(
        "", description="A level frame, such as odom, to put skeletons in by transforms."
    )
    mount: str = Field(
        "",
        description="The camera's pose in `mount_frame`, as `x y z roll pitch yaw` in metres and "
        "degrees. Positive pitch looks down.",
    )
    mount_frame: str = Field("base_link", description="The frame that `mount` is given in.")

    @field_validator("mount", mode="before")
    @classmethod
    def _list_as_text(cls, value: object) -> object:
        return " ".join(map(str, value)) if isinstance(value, list) else value

    def locator(self, lookup: "Lookup | None") -> "Locator":
        from ros2_skaa.camera.placement import Locator  # scipy would slow every command's start

        try:
            mount = [float(word) for word in self.mount.strip("[]").replace(",", " ").split()]
        except ValueError as error:
            raise InputError(f"mount takes six numbers, not {self.mount!r}") from error
        return Locator(self.fixed_frame, lookup, mount, self.mount_frame)


class CameraSettings(PlacementSettings):
    max_people: int = Field(4, ge=1, le=16, description="The most people to follow at once.")
    field_of_view: float = Field(
        65.0,
        ge=10.0,
        le=150.0,
        description="Degrees across the image's longer side, where the source does not say.",
    )
    hands: bool = Field(True, description="Find hands too, and give `body15_hands`.")
    mirror: bool = Field(False, description="The picture is mirrored, as a selfie is.")
    pose_model: str = Field(
        "", description="A folder with the pose model. Empty: SKAA_POSE_MODEL, or fetch it once."
    )
    threads: int = Field(1, ge=1, le=64, description="Threads for the pose model.")


def camera_settings(**given: object) -> CameraSettings:
    """From a command's options, where None leaves the default."""
    try:
        return CameraSettings.model_validate({k: v for k, v in given.items() if v is not None})
    except ValidationError as error:
        raise InputError(describe_invalid(error)) from error
