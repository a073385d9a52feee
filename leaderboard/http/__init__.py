"""What every HTTP handler shares: error responses and bounded request bodies."""
