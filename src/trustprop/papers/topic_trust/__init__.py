"""The methods of Chen, Yuan, Orgun and Lu (2020), equations 5 to 15."""
