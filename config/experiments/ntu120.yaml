title: NTU RGB+D 120, 110/10, cross-subject (Wang et al., tables 1 and 2)
recipe: recipes/zero_shot_ntu.yaml
base:
  data: {set: ntu120}
  schedule: {learning_rate: 0.0001}
repeats: [{unseen: 1}, {unseen: 2}, {unseen: 3}]
rows:
  joint: {}
  fusion:
    encoder_options: {modalities: [joint, bone, motion]}
  SMIE:
    encoder: st_gcn
    pretraining: {epochs: 80, batch_size: 128, learning_rate: 0.001, warmup_epochs: 5}
published:
  joint:
    {0.1: 26.46, 0.2: 31.09, 0.3: 34.16, 0.4: 36.77, 0.5: 39.53, 0.6: 41.60, 0.7: 42.21, 0.8: 43.27, 0.9: 43.49}
  fusion:
    {0.1: 28.74, 0.2: 31.91, 0.3: 34.64, 0.4: 36.05, 0.5: 38.56, 0.6: 39.78, 0.7: 41.95, 0.8: 42.76, 0.9: 43.81}
  SMIE:
    {0.1: 23.38, 0.2: 25.15, 0.3: 27.82, 0.4: 29.38, 0.5: 31.75, 0.6: 34.65, 0.7: 38.24, 0.8: 42.33, 0.9: 43.26}
