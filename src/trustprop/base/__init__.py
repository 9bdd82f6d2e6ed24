"""What every package uses: errors, notes, progress, arrays, kernels and fitted models."""
