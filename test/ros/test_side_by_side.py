"""Several chains of nodes in one robot."""

from ros2_skaa.formats.recordings import write_recording


def test_two_cameras_keep_their_own_people_and_lists(robot, realsense_recording, rgbd, shared_data):
    from ros2_skaa.msg import ActionDefinition, PredictionArray
    from ros2_skaa.srv import SetActions

    video = shared_data / "videos" / "gmdcsa_s3_adl_19.mp4"
    cameras = {
        "front": {"source": "realsense", "input": realsense_recording},
        "rear": {"source": "video", "input": video, "mount": "0 0 1 0 0 180", "speed": 0.5},
    }
    inside = {name: [f"__ns:={robot.namespace}/{name}"] for name in cameras}
    outputs = {name: robot.listen(PredictionArray, f"{name}/predictions") for name in cameras}
    for name in cameras:
        robot.start("anticipation", None, inside[name], reliable_input=True)
    robot.wait_until(lambda: all(outputs.values()))
    wave = [ActionDefinition(name="wave")]
    assert robot.call(SetActions, "rear/set_actions", actions=wave).success
    for name, parameters in cameras.items():
        robot.start("camera", None, inside[name], **parameters)

    def seen(name):
        return [message for message in outputs[name] if message.people]

    def summary(name):
        return {(m.header.frame_id, len(m.people), len(m.people[0].scores)) for m in seen(name)}

    robot.wait_until(lambda: len(seen("front")) == len(rgbd) and len(seen("rear")) > 5)
    ((frame, people, scores),) = summary("front")
    assert (frame, people) == ("skaa", 2) and scores > 1
    assert summary("rear") == {("base_link", 1, 1)}


def test_topics_services_and_the_name_can_be_remapped(robot, eager, frames, tmp_path):
    from ros2_skaa.msg import ActionEvent
    from ros2_skaa.srv import SetActions

    write_recording(recording := tmp_path / "a.csv", frames[:30])
    events = robot.listen(ActionEvent, "alerts")
    rules = ["skeletons:=people", "events:=alerts", "set_actions:=choose", "__node:=guess"]
    robot.start("anticipation", None, rules, **eager)
    robot.wait_until(lambda: robot.node.count_publishers("alerts"))
    robot.start("player", None, ["skeletons:=people"], input=recording, loop=True)
    robot.wait_until(lambda: events)
    assert robot.call(SetActions, "choose", actions=[]).success
    assert robot.node.count_publishers("guess/people")
    assert ("guess", robot.namespace) in robot.node.get_node_names_and_namespaces()
    assert not robot.node.count_publishers("events") + robot.node.count_subscribers("skeletons")
