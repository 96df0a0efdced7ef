# Wang et al., section 4.1, with the gaps filled as docs/papers.md lists.
protocol: zero_shot
data: {layout: ntu25, path: ntu, partition: xsub, people: 2}
frames: 50
keyframes: 15
encoder: gcn_transformer
encoder_options: {modalities: [joint]}
validation_classes: 5
schedule: {epochs: 100, batch_size: 128, learning_rate: 0.00001, warmup_epochs: 15}
