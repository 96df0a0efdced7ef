# A closed-set model of UT-Kinect's ten actions, from its odd-numbered people.
output: runs/utkinect
sets:
  - {name: utkinect, labelling: timed, subjects: [1, 3, 5, 7, 9]}
architecture: {encoder: mirror_mlp, head: closed_set}
idle_share: 0.3
batch: 128
loop: {steps: 1500, learning_rate: 0.002, warmup_steps: 100, weight_decay: 0.05, checkpoint_every: 500}
