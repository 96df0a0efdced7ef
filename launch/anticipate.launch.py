"""Starts a source of skeletons and the anticipation node."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.events.process import ProcessExited
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import Action, LaunchContext, LaunchDescription

CONFIG = Path(get_package_share_directory("ros2_skaa"), "config")
SOURCES = {
    **dict.fromkeys(["realsense", "images", "video", "webcam"], "camera"),
    **dict.fromkeys(["zed", "azure_kinect", "yolo"], "tracker"),
    "file": "player",
    "topic": None,
}
PLACEMENT = ["fixed_frame", "mount", "mount_frame"]
SWITCH = ["true", "false", "True", "False"]

# Name, default, choices, description. An empty value leaves the parameter file's in force.
ARGUMENTS = [
    ("source", "realsense", list(SOURCES), "Where skeletons come from."),
    ("input", "", None, "A recording, or the source's device or topic. Empty: its default."),
    ("fixed_frame", "", None, "For a camera that moves: a level frame, such as odom."),
    ("mount", "", None, "The camera's pose: 'x y z roll pitch yaw', in metres and degrees."),
    ("mount_frame", "", None, "The frame that `mount` is given in. Empty: base_link."),
    ("model", "", None, "A model folder. Empty: the shipped model."),
    ("actions", "", None, "An actions file. Empty: the model's default list."),
    ("device", "", None, "Where the model runs: auto, cpu or cuda. Empty: auto."),
    ("namespace", "skaa", None, "The namespace of the nodes, their topics and their services."),
    ("use_sim_time", "false", SWITCH, "Follow /clock."),
    ("rviz", "false", SWITCH, "Also start RViz."),
    ("params_file", str(CONFIG / "anticipate.yaml"), None, "The nodes' other parameters."),
]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, choices=choices, description=text)
        for name, default, choices, text in ARGUMENTS
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=start_nodes)])


def start_nodes(context: LaunchContext) -> list[Action]:
    given = context.launch_configurations
    source = given["source"]
    common = {"use_sim_time": given["use_sim_time"].lower() == "true"}
    if not Path(given["params_file"]).is_file():
        raise FileNotFoundError(f"params_file {given['params_file']} does not exist")

    def node(executable: str, arguments: list[str], **fixed: object) -> Node:
        texts = {key: ParameterValue(given[key], value_type=str) for key in arguments if given[key]}
        is_remapped = source == "topic" and given["input"]
        return Node(
            package="ros2_skaa",
            executable=executable,
            name=executable,
            namespace=given["namespace"] or "/",
            parameters=[given["params_file"], common | texts | fixed],
            remappings=[("skeletons", given["input"])] if is_remapped else [],
            output="screen",
            on_exit=stop_all_on_failure,
        )

    executable = SOURCES[source]
    nodes = [
        node("anticipation", ["model", "actions", "device"], **patience(source, given["input"]))
    ]
    if executable in ("camera", "tracker"):
        nodes.append(node(executable, ["source", "input", *PLACEMENT]))
    elif any(given[name] for name in PLACEMENT):
        raise ValueError(f"source:={source} takes none of {', '.join(PLACEMENT)}")
    elif executable:
        nodes.append(node(executable, ["input"]))
    if given["rviz"].lower() == "true":
        rviz = Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"] or "/",
            arguments=["-d", str(CONFIG / "anticipate.rviz"), "-f", output_frame(given)],
            parameters=[common],
        )
        nodes.append(rviz)
    return nodes


def patience(source: str, recording: str) -> dict[str, object]:
    """For a recording, every frame matters more than the lag."""
    lossless = {"reliable_input": True, "queue_size": 1000}
    if (
        source in ("realsense", "images", "video")
        and recording
        and Path(recording).expanduser().exists()
    ):
        return lossless | {"stale_timeout": 2.0}  # a slow machine may take long over one image
    return lossless if source == "file" else {}


def output_frame(given: dict[str, str]) -> str:
    on_the_robot = given["mount"] or given["source"] == "yolo"
    return given["fixed_frame"] or (
        (given["mount_frame"] or "base_link") if on_the_robot else "skaa"
    )


def stop_all_on_failure(event: ProcessExited, context: LaunchContext) -> Action | None:
    if event.returncode and not context.is_shutdown:
        return Shutdown(reason=f"{event.process_name} failed")
    return None
