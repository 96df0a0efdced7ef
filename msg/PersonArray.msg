# The whole present state, on every frame. Latched, so a controller that starts late needs one message.

string LIVE="live"
string STALE="stale"

# The skeletons' own header. When they have stopped, that of the last ones, or zero before the first.
std_msgs/Header header

# When stale, someone who is not in people may still be there.
string input_state

# Why the input is stale. Empty when it is live.
string cause

Person[] people
