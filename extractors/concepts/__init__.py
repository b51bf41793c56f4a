"""The activities, products and jobs that a site shows. In reading order:

`matching` finds the occurrences of the vocabulary's phrases, and `aggregation` adds them up by concept. `features`
describes each activity for the linear models of `model`, with which `activities`, then `offers`, decide what is
asserted. `mentions` lists the phrases as written, and `reader` runs it all.
"""
