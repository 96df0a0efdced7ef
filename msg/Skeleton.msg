# One person at one instant.

# Stays the same for as long as the person is tracked.
string id

# x, y, z of each joint in the layout's order: metres, z up, NaN where a joint is missing.
float32[] joints

# One for each joint, from 0 to 1. Empty if the source has none.
float32[] confidences
