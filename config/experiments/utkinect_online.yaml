title: UT-Kinect, untrimmed streams, odd people train and even people test (Liu et al., table IV)
base:
  protocol: online
  data: {set: utkinect}
  training:
    architecture: {encoder: kinetic_cnn, encoder_options: {filters: 32}, head: closed_set}
    sampling: {frames: 16, group: 4}
    idle_share: 0.3
    batch: 64
    loop: {steps: 800, learning_rate: 0.003, warmup_steps: 50, weight_decay: 0.05}
repeats: [{seed: 0}, {seed: 1}, {seed: 2}]
rows:
  memory groups:
    training: {sampling: {kind: paper}}
  sliding window:
    training: {sampling: {kind: sliding}}
  per frame:
    training: {sampling: {kind: per_frame}}
  per frame, shipped encoder:
    training:
      architecture: {encoder: mirror_mlp}
      sampling: {kind: per_frame, group: 8}
      decision: {smoothing: 0.04}
      batch: 128
      loop: {steps: 2000, learning_rate: 0.002}
published:
  memory groups:
    {walk: 100, sit down: 100, stand up: 100, pick up: 100, carry: 78, throw: 70, push: 80,
     pull: 90, wave hands: 100, clap hands: 100, mean of classes: 92}
  sliding window:
    {walk: 30, sit down: 30, stand up: 80, pick up: 100, carry: 78, throw: 70, push: 80,
     pull: 90, wave hands: 100, clap hands: 90, mean of classes: 74.7}
