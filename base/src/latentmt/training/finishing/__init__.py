"""A run's last stage: writing the model, and choosing its defaults on validation data."""
