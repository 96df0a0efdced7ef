title: NTU RGB+D 120, 110/10, the settings that Wang et al. leave open
recipe: recipes/zero_shot_ntu.yaml
base:
  data: {set: ntu120}
  schedule: {learning_rate: 0.0001}
repeats: [{unseen: 1}, {unseen: 2}, {unseen: 3}]
rows:
  joint: {}
  cross-setup:
    data: {partition: xset}
  one person:
    data: {people: 1}
  a model for each ratio:
    model_per_ratio: true
