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
    share: 26
    domain: camera
  - name: gmdcsa24
    labelling: daily
    looks: [as filmed, mirrored, smaller, cropped and dimmed]
    share: 4
    domain: camera
loop: {steps: 1000, learning_rate: 0.003, warmup_steps: 50, validate_every: 1000}
