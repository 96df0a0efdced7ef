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
    share: 24
    domain: camera
  - name: gmdcsa24
    labelling: daily
    looks: [as filmed, mirrored, smaller, cropped and dimmed]
    share: 5
    domain: camera
  - {name: dynamic_handover, labelling: partial, share: 2.5}
generated:
  drills: 1000
  # `fall` is named again to be drilled twice as often, since a third of it may be unknown.
  twins: [squat, crouch, sit down, pick up from the floor, lie down, jump, fall,
          raise both hands, push, reach out]
  drills_share: 52
# Noise hides the small repeated movements that tell a wave or a push from a held hand, so
# most windows get little and a few get much.
augmentation:
  noise: 0.006
  rough: 0.1
  slow: 0.1
  drift: 0.005
  hand_noise: 0.8
  alarms_from: 0.35  # until then, a fall looks like a quick squat
# A stream is idle far more often than a batch is.
calibration: {acting_bias: -0.4}
decision:
  # Chosen on fold 1. The background cannot show these confusions, as the model has learnt its people.
  floors: {signal stop: 0.85, stop: 0.85, halt: 0.85, stop gesture: 0.85, raise a hand: 0.85,
           put a hand up: 0.85, hand up: 0.85, beckon: 0.77, come here: 0.77, stand up: 0.85}
losses: {listed: 3.0}
loop: {steps: 1000, learning_rate: 0.004, warmup_steps: 50, validate_every: 1000}
