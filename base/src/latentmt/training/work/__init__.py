"""The work of each stage. Every process calls it with the run, the stage's folder and its time."""
