# Liu et al.'s network and sampler as a model for the node: UT-Kinect's odd-numbered people.
output: runs/memory_group_sampling
sets:
  - {name: utkinect, labelling: timed, subjects: [1, 3, 5, 7, 9]}
architecture: {encoder: kinetic_cnn, head: closed_set}
sampling: {kind: paper, rate: 15, frames: 16}
batch: 64
loop: {steps: 2000, learning_rate: 0.001, min_learning_rate: 0.00001}
