"""Starts a source of skeletons and the anticipation node."""

import sys
from difflib import get_close_matches
from itertools import pairwise
from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, EmitEvent, OpaqueFunction
from launch.events import matches_action
from launch.events.process import ProcessExited, ShutdownProcess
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
# The arguments that are parameters of the same name, for each executable.
PLACEMENT = ["fixed_frame", "mount", "mount_frame"]
PARAMETERS = {
    "anticipation": ["model", "actions", "device", "threshold", "robot_frame", "autostart_node"],
    "camera": ["source", "input", *PLACEMENT, "hands", "mirror", "autostart_node"],
    "tracker": ["source", "input", *PLACEMENT, "hands"],
    "player": ["input"],
}
SWITCH = ["true", "false", "True", "False"]

# Name, default, choices, description. An empty value leaves the parameter file's in force.
ARGUMENTS = [
    ("source", "realsense", list(SOURCES), "Where skeletons come from."),
    ("input", "", None, "A recording, or the source's device or topic. Empty: its default."),
    ("fixed_frame", "", None, "For a camera that moves: a level frame, such as odom."),
    ("mount", "", None, "The camera's pose: 'x y z roll pitch yaw', in metres and degrees."),
    ("mount_frame", "", None, "The frame that `mount` is given in. Empty: base_link."),
    ("hands", "", None, "Whether skeletons have hands. Empty: true."),
    ("mirror", "", None, "Whether the picture is mirrored, as a selfie is. Empty: false."),
    ("model", "", None, "A model folder. Empty: the shipped model."),
    ("actions", "", None, "An actions file. Empty: the model's default list."),
    ("device", "", None, "Where the model runs: auto, cpu or cuda. Empty: auto."),
    ("threshold", "", None, "The probability that starts an event. Empty: each action's own."),
    ("robot_frame", "", None, "The frame that counts as the robot. Empty: the camera."),
    ("autostart_node", "", None, "False: wait for a lifecycle manager. Empty: true."),
    ("hri", "false", SWITCH, "Also publish ROS4HRI's topics and frames."),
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
    given = dict(context.launch_configurations)
    source, executable = given["source"], SOURCES[given["source"]]
    check_arguments(given, context.argv if is_top_level() else [])
    common = {"use_sim_time": given["use_sim_time"].lower() == "true"}
    nodes: list[Node] = []

    def on_exit(event: ProcessExited, context: LaunchContext) -> list[Action]:
        if context.is_shutdown:
            return []
        if event.returncode:
            # Only an exception gives the launch an exit status of its own.
            raise RuntimeError(f"{event.process_name} failed")
        if event.action is not nodes[-1] or executable is None:
            return []
        # The recording has ended. A launch file that includes this one keeps its other nodes.
        stops = [ShutdownProcess(process_matcher=matches_action(other)) for other in nodes[:-1]]
        return [EmitEvent(event=stop) for stop in stops]

    def node(executable: str, **fixed: object) -> Node:
        names = [name for name in PARAMETERS.get(executable, []) if given[name]]
        texts = {name: ParameterValue(given[name], value_type=str) for name in names}
        is_remapped = source == "topic" and given["input"]
        return Node(
            package="ros2_skaa",
            executable=executable,
            name=executable,
            namespace=given["namespace"] or "/",
            parameters=[given["params_file"], common | texts | fixed],
            remappings=[("skeletons", given["input"])] if is_remapped else [],
            output="screen",
            on_exit=on_exit,
        )

    nodes.append(node("anticipation", **patience(source, given["input"])))
    if given["hri"].lower() == "true":
        nodes.append(node("hri"))
    if given["rviz"].lower() == "true":
        rviz = Node(
            package="rviz2",
            executable="rviz2",
            namespace=given["namespace"] or "/",
            arguments=["-d", str(CONFIG / "anticipate.rviz"), "-f", output_frame(given)],
            parameters=[common],
        )
        nodes.append(rviz)
    if executable:
        nodes.append(node(executable))
    return list(nodes)


def is_top_level() -> bool:
    """When this file is included, the command line's arguments are another file's."""
    this = Path(__file__)
    return any(
        (previous, word) == ("ros2_skaa", this.name) or Path(word).resolve() == this.resolve()
        for previous, word in pairwise(sys.argv)
        if word.endswith(this.name)
    )


def check_arguments(given: dict[str, str], typed: list[str]) -> None:
    """No message shows a value, which may hold a camera's password."""
    known = [name for name, *_ in ARGUMENTS]
    for name in (argument.partition(":=")[0] for argument in typed):
        if name not in known and not name.startswith("launch-prefix"):
            guess = "".join(f"; did you mean {near}?" for near in get_close_matches(name, known, 1))
            raise ValueError(f"there is no argument {name}{guess or '; see --show-args'}")
    taken = PARAMETERS.get(SOURCES[given["source"]] or "", [])
    if unused := [n for n in (*PLACEMENT, "hands", "mirror") if given[n] and n not in taken]:
        raise ValueError(f"source:={given['source']} takes no {', '.join(unused)}")
    if given["source"] == "topic" and ":" in given["input"]:
        raise ValueError("source:=topic takes a topic's name; for a camera's URL, use webcam")
    if not Path(given["params_file"]).is_file():
        raise FileNotFoundError(f"params_file {given['params_file']} does not exist")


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
