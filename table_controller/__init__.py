"""A baccarat table controller: card scans in, validated rounds out."""
