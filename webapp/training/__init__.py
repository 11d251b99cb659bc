"""Training: a TrainingConfig, a plan, one loop and one scorer. `live` runs the loop in a child process."""
