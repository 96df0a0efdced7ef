title: Kinder-Gator, five unseen classes, cross-subject, three splits (protocol of Wang et al.)
recipe: recipes/zero_shot_small.yaml
base:
  data: {set: kinder_gator}
repeats: [{unseen: 1}, {unseen: 2}, {unseen: 3}]
rows:
  joint: {}
  fusion:
    encoder_options: {modalities: [joint, bone, motion]}
  joint, no positional encodings:
    encoder_options: {positional_encodings: false}
  joint, no keyframe loss:
    keyframe_weight: 0
  SMIE:
    encoder: st_gcn
    encoder_options: {channels: [16, 16, 32, 64], kernel: 5}
    pretraining: {epochs: 40, batch_size: 32, learning_rate: 0.01, warmup_epochs: 4}
