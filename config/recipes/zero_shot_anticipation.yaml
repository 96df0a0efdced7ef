# Wang et al.'s network and losses as a model for the node, on two sets of trimmed clips.
output: runs/zero_shot_anticipation
sets:
  - {name: kinder_gator, labelling: trimmed, validation: [970, 976]}
  - {name: utd_mhad, labelling: trimmed, validation: [8]}
default_actions: [wave, beckon, signal stop, point, sit down, stand up, throw, push, kick, clap]
architecture:
  encoder: gcn_transformer
  head: mutual_information
  text_model: sentence-transformers/all-mpnet-base-v2
sampling: {kind: per_frame, rate: 15, frames: 16, group: 4}
losses: {keyframes: 0.5}
batch: 128
loop: {steps: 4000, learning_rate: 0.0005, warmup_steps: 600}
