# The model and the action list in force. Latched, so that a bag explains its own scores.

# When it was published.
std_msgs/Header header

# Changes whenever the list does, within one run of the node.
uint32 version

string model_hash
ActionInfo[] actions
