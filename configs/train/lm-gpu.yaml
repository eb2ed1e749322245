# The language model on the whole One Billion Word corpus, streamed over every GPU.
# The source is a third party's Parquet copy; DATA= also takes the folder of the original shards.
data: {source: dvruette/lm1b, vocabulary: 50000, batch: 256, window: 200, workers: 4}
shape: {width: 1024, layers: 2, dropout: 0.05, bands: [4000, 12000, 28000]}
schedule: {steps: 240000, learning_rate: 0.001, embedding_rate: 0.002, weight_decay: 0.02, warmup_steps: 1000}
hardware: {accelerator: gpu, devices: auto}
precision: auto
clip: 25.0
validate_steps: 5000
checkpoint_seconds: 600
