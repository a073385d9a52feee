"""What every other package builds on: errors, episodes, the `Suite` and `Backend` interfaces, text and files."""
