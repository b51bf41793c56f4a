"""Source discovery: example pages become a profile, which steers a crawl towards more like them."""
