"""The models of Overgoor, Wulczyn and Potts (2012): triads, the mixed model, and paths."""
