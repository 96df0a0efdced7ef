"""From pixels to skeletons: frame sources, the pose model, lifting to 3D and tracking."""
