"""Labeled LDA and people's topic shares (Chen et al. 2020, section 3, equations 1 to 4)."""
