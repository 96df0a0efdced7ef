# The recipe of Wang et al., sized for a few hundred clips and one CPU core.
protocol: zero_shot
frames: 16
keyframes: 5
encoder: gcn_transformer
encoder_options: {modalities: [joint], token_width: 32, heads: 2, dropout: 0}
scorer: [256, 128]
negatives: 4
schedule: {epochs: 40, batch_size: 32, learning_rate: 0.002, warmup_epochs: 6}
