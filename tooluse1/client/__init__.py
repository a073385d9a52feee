"""Sending results files to a board: as a pull request on its dataset repo, or straight to its address."""
