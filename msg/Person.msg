# One person, now. Lengths are metres in the header's frame. A number that is not known is NaN.

string POSTURE_STANDING="standing"
string POSTURE_SITTING="sitting"
string POSTURE_CROUCHING="crouching"
string POSTURE_LYING="lying"
string POSTURE_UNKNOWN="unknown"

string LOCOMOTION_STILL="still"
string LOCOMOTION_WALKING="walking"
string LOCOMOTION_RUNNING="running"
string LOCOMOTION_UNKNOWN="unknown"

# As in Skeleton.
string id

# False for someone on the floor whom the tracker has lost.
bool seen

# The pelvis.
geometry_msgs/Point position

string posture
string locomotion

# The events that have started and not yet ended, and just their actions, in the same order.
OpenEvent[] open_events
string[] open_actions

# Of the pelvis: metres a second over the ground, and metres above the floor.
float32 speed
float32 height

# Radians about z: the way that the body faces.
float32 heading

# The probability that the person, and any signal, is directed at the robot.
float32 facing_robot

Pointing pointing
Forecast forecast
