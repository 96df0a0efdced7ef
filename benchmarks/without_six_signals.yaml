# The model for `benchmarks.accuracy other-signals`: both stages of the shipped recipe in one, with
# no motion of the six signals or their synonyms, and of `signals`' people only 1 and 2.
extends: ../config/recipes/shipped.yaml
output: runs/without_six_signals
start_from: null
leave_out: [wag a finger, shrug, slow down, go back, move along, circle a finger, calm down,
            move slowly signal, wave away]
more_sets:
  - name: signals
    labelling: daily
    held: true
    looks: [as filmed, mirrored, smaller, cropped and dimmed]
    without: [3, 4, 5, 6]
    share: 12
    domain: camera
generated: {drills: 500, drills_share: 25}
forecast: false
loop: {steps: 2000, learning_rate: 0.008, warmup_steps: 100}
