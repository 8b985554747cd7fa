"""`audit`: the evidence rules, side by side over identical sequences."""
