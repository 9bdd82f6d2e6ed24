"""Work on code: who should review a change or fix an issue, and who looks after each folder."""
