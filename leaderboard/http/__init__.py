"""What every HTTP handler shares: error responses, bounded request bodies and the site's public address."""
