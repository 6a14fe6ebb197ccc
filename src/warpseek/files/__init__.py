"""Reading recordings and labelled sets, and writing results and annotations."""
