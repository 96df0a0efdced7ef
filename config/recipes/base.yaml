# The first stage of the shipped model. It sees none of the filmed people, so that the shipped model
# and those of `benchmarks.pixels`, which each leave some of them out, can all start from it.
output: runs/base
sets:
  - {name: kinder_gator, labelling: trimmed, share: 13, validation: [970, 976]}
  - {name: utd_mhad, labelling: trimmed, share: 6, validation: [8]}
  - {name: kard, labelling: trimmed, share: 4, validation: [10]}
  - {name: nw_ucla, labelling: trimmed, share: 5, validation: [10]}
  - {name: utkinect, labelling: partial, share: 3, validation: [9]}
  - {name: precog, labelling: timed, share: 1.5, validation: [12]}
  - name: sbu
    labelling: trimmed
    share: 3
    # People 1 and 7 are left for benchmarks/hand_over.py.
    subjects: [s02s03, s02s06, s03s02, s03s04, s03s05, s03s06, s04s02, s04s03, s04s06, s05s02,
               s05s03, s06s02, s06s03, s06s04]
  - name: smartfall
    labelling: daily
    share: 10
    validation: [S05, S17, S31, S38]
    without: [S03, S08, S14, S19, S23, S26, S32, S36, S43, S45]
  - {name: reactidle, labelling: daily, share: 1.5, without: ["002", "007", "010", "013"]}
  - {name: film_actions, labelling: timed, share: 4, domain: camera}
  - {name: cmu, labelling: untimed, share: 9, domain: mocap}
  - {name: cmu, labelling: untimed, sentences: true, share: 11, domain: mocap}
generated: {repeats: 16, improvised: 6000, idle: 2500, share: 58}
default_actions:
  - wave
  - beckon
  - signal stop
  - point
  - raise a hand
  - thumbs up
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
signals: [wave, beckon, signal stop, point, raise a hand, thumbs up, wag a finger, shrug, slow down,
          go back, move along, circle a finger]
alarms: [fall]
hand_actions: [thumbs up]
architecture:
  encoder: mirror_mlp
  encoder_options: {dropout: 0.05}
  hands: true
  head: contrastive
  head_options: {dropout: 0.04}
losses: {captions: 5.0, listed: 1.0, paraphrases: 0.2, foreign_names: 0.02}
background: true
forecast: true
batch: 1024
loop:
  steps: 4500
  optimizer: soap
  learning_rate: 0.008
  warmup_steps: 100
  weight_decay: 0.05
  clip_norm: 3.0
  checkpoint_every: 500
  validate_every: 1500
