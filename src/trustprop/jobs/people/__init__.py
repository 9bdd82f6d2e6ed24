"""Jobs that rank people, and say why."""
