"""Rules for any series of figures over time. They know nothing of drives or of recs."""
