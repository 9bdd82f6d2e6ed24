"""The steps of the GitHub Action. `action.yml` only installs, caches and calls them."""
