"""What a graded file says about its model: findings, a heat map and cases, for the site and the one-file report."""
