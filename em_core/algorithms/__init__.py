"""Settings, starts and one pure step of each algorithm. `run` is the way in."""
