# Everyone seen at one instant. Send it also when nobody is in view: silence means "blind".

# The time of capture, and a right-handed frame whose z is up.
std_msgs/Header header

# The name of the joint order, such as "body15".
string layout

Skeleton[] people
