"""A board as data: ranking, filters, columns and plots."""
