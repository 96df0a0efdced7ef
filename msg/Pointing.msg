# Where an arm points.

string LEFT="left"
string RIGHT="right"

# The person's own side. Empty, with NaN below, when no arm points.
string side

geometry_msgs/Point origin

# A unit vector.
geometry_msgs/Vector3 direction

# Of the direction, in radians.
float32 uncertainty

# Where the ray meets the floor. NaN if it does not, or if the floor is not known.
geometry_msgs/Point target
