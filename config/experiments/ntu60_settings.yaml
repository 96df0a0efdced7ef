title: NTU RGB+D 60, 55/5, the settings that Wang et al. leave open
recipe: recipes/zero_shot_ntu.yaml
base:
  data: {set: ntu60}
repeats: [{unseen: 1}, {unseen: 2}, {unseen: 3}]
rows:
  joint: {}
  cross-view:
    data: {partition: xview}
  one person:
    data: {people: 1}
  a model for each ratio:
    model_per_ratio: true
