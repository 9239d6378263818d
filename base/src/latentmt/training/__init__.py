"""Training: the stages in order, one loop, one objective for each network, and the export."""
