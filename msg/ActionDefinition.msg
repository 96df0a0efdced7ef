# An action to put on the list.

string name

# Sentences about the body's motion. With none, the name is the description.
string[] descriptions

# The probability at which it starts an event. 0 means the node's threshold or, if the user has set
# none, the one that the model gives this action.
float32 threshold
