# A closed-set model of UT-Kinect's ten actions, from its odd-numbered people.
output: runs/utkinect
sets:
  - {name: utkinect, labelling: timed, subjects: [1, 3, 5, 7, 9]}
# Motion that is none of the ten teaches "unknown".
generated: {improvised: 300, idle: 100, share: 0.15}
architecture: {encoder: mirror_mlp, head: closed_set}
augmentation: {tilt: 5, shape: 0.7, hidden: 0.08}
decision: {threshold: 0.85, smoothing: 0.04}
idle_share: 0.55
batch: 128
loop: {steps: 1500, learning_rate: 0.002, warmup_steps: 100, weight_decay: 0.05, checkpoint_every: 500}
