"""ROC curves and concordance for events that take time, where follow-up may end first."""
