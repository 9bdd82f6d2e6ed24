"""What several jobs share. Each job is a file in the folder above."""
