"""Checks homework, whose premises may be in the prose, in a figure or on the sheet."""
