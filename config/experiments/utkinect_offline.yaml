title: UT-Kinect, whole clips, odd people train and even people test (Liu et al., table III)
recipe: recipes/kinetic.yaml
base:
  data: {set: utkinect}
  schedule: {epochs: 150, batch_size: 16}
repeats: [{seed: 0}, {seed: 1}, {seed: 2}]
rows:
  paper's recipe: {}
  with cropping and mirroring:
    augmentation: {crop: 0.15, mirror: true}
published:
  Liu et al.: {accuracy: 96.9}
