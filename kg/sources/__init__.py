"""Where facts come from: the registry, websites and open lists, with the geocoder and the crawler that they use."""
