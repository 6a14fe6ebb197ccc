"""Distance, alignment, all-pairs matrices and lower bounds."""
