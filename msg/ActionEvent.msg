# A decision. Each "started" is followed by exactly one "ended" or "cancelled" with the same id.

string STARTED="started"
string ENDED="ended"
string CANCELLED="cancelled"

string REASON_FINISHED="finished"
string REASON_CONTRADICTED="contradicted"
string REASON_LOST="lost"
string REASON_STALE="stale"
string REASON_LIST_CHANGED="list changed"

# The stamp and frame of the skeletons that led to the decision.
std_msgs/Header header

# Unique within one run of the node.
uint64 id

string person
string action
string kind

# Why the action ended or was cancelled. Empty for "started".
string reason

float32 confidence

# The person's pelvis, in metres.
geometry_msgs/Point position
