"""The Train page: choose a config, then start, pace and watch a run."""
