"""A bare rclpy node that sends back every skeleton message."""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException
from rclpy.qos import qos_profile_sensor_data
from ros2_skaa.msg import SkeletonArray

rclpy.init()
node = rclpy.create_node("echo")
publisher = node.create_publisher(SkeletonArray, "answers", 10)
node.create_subscription(SkeletonArray, "skeletons", publisher.publish, qos_profile_sensor_data)
with suppress(ExternalShutdownException, KeyboardInterrupt):
    rclpy.spin(node)
