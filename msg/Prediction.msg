# What one person is doing or starting to do.

string LABEL_IDLE="idle"
string LABEL_UNKNOWN="unknown"

# The person's id, as in Skeleton.
string id

# The pelvis, in metres.
geometry_msgs/Point position

# The likeliest of the listed actions, "idle" and "unknown", and its probability.
# "unknown" replaces "idle" only once it is twice as likely.
string label
float32 confidence

# One of the origins in ActionInfo. Empty for "idle" and "unknown".
string origin

# Probabilities, in the order of the ActionList. With idle and unknown they sum to 1.
float32[] scores
float32 idle
float32 unknown

# How far the action has come, from 0 to 1, and what is left. Both 0 unless the label is an action.
float32 progress
float32 seconds_remaining

Hand hand
