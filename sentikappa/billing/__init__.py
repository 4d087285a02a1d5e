"""What remote calls cost, and how a run is held to what was agreed."""
