"""The jobs of everything.py, their inputs, and the ways to run them."""
