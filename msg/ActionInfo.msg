# An entry of the action list in force.

string TRAINED="trained"
string TAUGHT="taught"
string DESCRIBED="described"

string name
string[] descriptions

# Whether the model was trained on the action, shown examples of it, or only given words.
string origin

# The probability at which it starts an event.
float32 threshold
