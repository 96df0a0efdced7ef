"""The executor looks at QoS events only now and then, and must still report them."""


def test_a_source_that_cannot_connect_is_logged(robot):
    from rclpy.qos import qos_profile_sensor_data
    from ros2_skaa.msg import SkeletonArray

    process = robot.start("anticipation", reliable_input=True)
    robot.wait_until(lambda: "stale" in process.output)
    assert "incompatible QoS" not in process.output
    robot.node.create_publisher(SkeletonArray, "skeletons", qos_profile_sensor_data)
    robot.wait_until(lambda: "incompatible QoS" in process.output)
