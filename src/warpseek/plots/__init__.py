"""Figures, drawn from plain arrays and sources. matplotlib is imported only when one is drawn."""
