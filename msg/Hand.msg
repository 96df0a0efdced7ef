# The hand that has lately moved more.

string LEFT="left"
string RIGHT="right"

# The person's own side. Empty, with NaN below, when neither wrist is seen.
string side

# Of the wrist, in metres and metres a second.
geometry_msgs/Point position
geometry_msgs/Vector3 velocity
