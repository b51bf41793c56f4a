"""What discovery stores and gives to builds: profiles, crawl logs, scored pages, leads and triples."""
