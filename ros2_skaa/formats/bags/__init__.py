"""rosbag2: skeletons, events, images and transforms, also from a bag that was cut off."""
