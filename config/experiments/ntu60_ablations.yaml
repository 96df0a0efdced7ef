title: NTU RGB+D 60, 55/5, cross-subject, ablations (Wang et al., figure 3)
recipe: recipes/zero_shot_ntu.yaml
base:
  data: {set: ntu60}
repeats: [{unseen: 1}, {unseen: 2}, {unseen: 3}]
rows:
  joint: {}
  no positional encodings:
    encoder_options: {positional_encodings: false}
  no keyframe loss:
    keyframe_weight: 0
