# What a source knows of an instant beyond the joints. It goes on `<skeletons' topic>/scene`, just
# before the SkeletonArray that has the same header.

string SILENCE_ENDED="the recording has ended"

std_msgs/Header header

# The floor's z, in metres. NaN if it is not known.
float64 floor

# Where the camera is. NaN if it is not known.
geometry_msgs/Point robot

# The skeletons are from this package's camera path, whose axes and sides are never in doubt.
bool from_pixels

# Why nobody can be seen, such as a black picture. Empty if they can.
string blind

# If not empty, no skeletons go with this message, and this is why the source sends none.
string silence
