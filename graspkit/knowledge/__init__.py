"""What a learner knows and will get right. The only source of parameters and predictions."""
