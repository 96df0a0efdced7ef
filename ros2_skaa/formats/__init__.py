"""Files and messages. `recordings` is the way in, and picks a reader by a file's name.

`poses` has a reader for each kind of skeleton file, `bags` has rosbag2, and `messages` converts
ROS messages. Beside them are label files, the printed transcript, and what all text files share.
"""
