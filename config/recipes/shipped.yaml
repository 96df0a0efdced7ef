# The model inside the package. Afterwards, copy runs/shipped/model to ros2_skaa/model/shipped.
output: runs/shipped
sets:
  - {name: kinder_gator, labelling: trimmed, share: 14, validation: [970, 976]}
  - {name: utd_mhad, labelling: trimmed, share: 7, validation: [8]}
  - {name: kard, labelling: trimmed, share: 5, validation: [10]}
  - {name: nw_ucla, labelling: trimmed, share: 6, validation: [10]}
  - {name: utkinect, labelling: partial, share: 4, validation: [9]}
  - name: sbu
    labelling: trimmed
    share: 3
    # People 1 and 7 are left for benchmarks/hand_over.py.
    subjects: [s02s03, s02s06, s03s02, s03s04, s03s05, s03s06, s04s02, s04s03, s04s06, s05s02,
               s05s03, s06s02, s06s03, s06s04]
  - {name: cmu, labelling: untimed, share: 15, domain: mocap}
generated: {repeats: 24, improvised: 2000, idle: 2500, share: 58}
default_actions:
  - wave
  - beckon
  - signal stop
  - point
  - raise a hand
  - raise both hands
  - reach out
  - pick up from the floor
  - sit down
  - stand up
  - walk
  - run
  - fall
  - lying on the floor
  - throw
  - push
  - kick
  - clap
  - jump
  - cross arms
architecture:
  encoder: mirror_mlp
  encoder_options: {dropout: 0.05}
  head: contrastive
  head_options: {dropout: 0.04}
losses: {captions: 5.0, foreign_names: 0.02}
level_words: true
# Chosen on the validation people.
calibration: {taught_scale: 30, taught_bias: -25.8}
decision: {threshold: 0.75}
batch: 1024
loop:
  steps: 6000
  optimizer: soap
  learning_rate: 0.008
  warmup_steps: 100
  weight_decay: 0.05
  clip_norm: 3.0
  checkpoint_every: 400
  validate_every: 800
