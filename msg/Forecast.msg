# Where the wrists and the pelvis will be. Each list has an entry for each horizon, or is empty.

# Seconds ahead.
float32[] horizons

geometry_msgs/Point[] left_wrist
geometry_msgs/Point[] right_wrist
geometry_msgs/Point[] pelvis

# Metres around each position that hold the truth 9 times in 10.
float32[] left_wrist_radii
float32[] right_wrist_radii
float32[] pelvis_radii

Reach reach
