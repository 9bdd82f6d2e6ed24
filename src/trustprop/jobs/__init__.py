"""The jobs that `import trustprop` offers."""
