# An event that has started and not yet ended.

# As in ActionEvent.
uint64 id
string action

# The stamp of the skeletons that started it.
builtin_interfaces/Time start
