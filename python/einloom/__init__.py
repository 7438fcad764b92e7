"""The exact cost of a tensor workload on an accelerator."""

from importlib.metadata import version

__version__ = version("einloom")
