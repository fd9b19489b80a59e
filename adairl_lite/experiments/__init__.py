"""Compare methods, over worlds and seeds."""
