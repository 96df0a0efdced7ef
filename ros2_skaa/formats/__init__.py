"""One reader or writer for each file format, and the conversion to and from ROS messages."""
