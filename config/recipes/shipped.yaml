# The model inside the package. Train base.yaml first, and afterwards copy runs/shipped/model to
# ros2_skaa/model/shipped.
extends: base.yaml
output: runs/shipped
start_from: runs/base/model
more_sets:
  - name: signals
    labelling: daily
    held: true
    looks: [as filmed, mirrored, smaller, cropped and dimmed]
    share: 20
    domain: camera
  - name: gmdcsa24
    labelling: daily
    looks: [as filmed, mirrored, smaller, cropped and dimmed]
    share: 4
    domain: camera
generated: {signals: 1000, signals_share: 30}
# Noise hides the small repeated movements that tell a wave or a push from a held hand.
augmentation: {noise: 0.006, drift: 0.005}
losses: {listed: 3.0}
loop: {steps: 1000, learning_rate: 0.003, warmup_steps: 50, validate_every: 1000}
