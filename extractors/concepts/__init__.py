"""Activities, products and jobs: what a site says its owner does. Start at `reader`."""
