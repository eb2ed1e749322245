# RbM (Li et al. 2018): fine-tunes a trained pointer-generator, whose size it keeps, on a trained recognizer's score.
start: runs/generator
reward: runs/recognizer
data: {batch: 32}
schedule: {minutes: 3, learning_rate: 0.0003, embedding_rate: 0.0003, weight_decay: 0, warmup_steps: 10}
clip: 5.0
