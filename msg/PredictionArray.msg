# The answer to one SkeletonArray, or a notice that none is arriving.

string LIVE="live"
string STALE="stale"

# The skeletons' own header. When stale, that of the last ones used, or zero before the first.
std_msgs/Header header

# When stale, people is empty because nothing can be seen, not because nobody is there.
string input_state

# The version of the ActionList that the scores refer to.
uint32 actions_version

Prediction[] people
