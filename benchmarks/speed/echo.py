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
# A signal can also close the context under the executor, which is a RuntimeError.
with suppress(ExternalShutdownException, KeyboardInterrupt, RuntimeError):
    rclpy.spin(node)
