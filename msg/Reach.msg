# Where and when a wrist that is reaching will stop.

string LEFT="left"
string RIGHT="right"

# The person's own side. Empty, with NaN below, when no arm is reaching.
string side

geometry_msgs/Point end
float32 seconds_left
