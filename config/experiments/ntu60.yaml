title: NTU RGB+D 60, 55/5, cross-subject (Wang et al., tables 1 and 2)
recipe: recipes/zero_shot_ntu.yaml
base:
  data: {set: ntu60}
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
    {0.1: 39.62, 0.2: 44.17, 0.3: 47.39, 0.4: 50.34, 0.5: 53.58, 0.6: 57.59, 0.7: 59.34, 0.8: 61.13, 0.9: 63.64}
  fusion:
    {0.1: 40.63, 0.2: 47.31, 0.3: 49.35, 0.4: 50.12, 0.5: 52.27, 0.6: 55.02, 0.7: 57.68, 0.8: 59.22, 0.9: 61.72}
  SMIE:
    {0.1: 36.50, 0.2: 40.48, 0.3: 43.47, 0.4: 45.31, 0.5: 49.16, 0.6: 53.88, 0.7: 57.13, 0.8: 60.82, 0.9: 63.58}
