"""YAML in; a frozen `Course`, or its structural faults, out."""
