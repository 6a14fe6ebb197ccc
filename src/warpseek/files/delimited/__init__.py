"""Delimited text: finding its layout, and parsing its rows."""
