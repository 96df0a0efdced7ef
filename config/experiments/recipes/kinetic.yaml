# Liu et al., section IV. The batch size and the frames of a trimmed clip are not in the paper.
protocol: offline
frames: 16
encoder: kinetic_cnn
schedule:
  epochs: 400
  batch_size: 32
  learning_rate: 0.001
  min_learning_rate: 0.00001
  decay: plateau
