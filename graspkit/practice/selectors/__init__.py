"""The built-in selectors. They register through entry points, like any other."""
