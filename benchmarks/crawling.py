"""Pages a second on many slow loopback hosts, beside Scrapy at equal politeness.

    python benchmarks/crawling.py --scrapy PATH/TO/A/PYTHON/THAT/HAS/SCRAPY

Both obey robots.txt, are set to one request at a time on a host, visit all hosts at once, and keep the pages:
Enseigne as WARC, Scrapy as JSON lines. Start-up is left out: the server times its first request to its last reply.
"""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

ENSEIGNE = """
import json, sys
from kg.sources.crawl import Archive, visit_sites
from kg.core.settings import Settings
from kg.core.storage import Storage
sites, delay = json.load(open("sites.json")), float(sys.argv[1])
settings = Settings(offline=True, allow_private=True, crawl_delay=delay, crawl_hosts=len(sites))
visit_sites(sites, Archive(Storage("archive")), settings)
"""
SCRAPY = """
import json, sys, scrapy
from scrapy.crawler import CrawlerProcess
sites, delay = json.load(open("sites.json")), float(sys.argv[1])

class Spider(scrapy.Spider):
    name, start_urls = "peer", sites

    def parse(self, response):
        yield from self.keep(response)
        links = [link for link in response.css("a::attr(href)").getall() if link != "/"]
        yield from response.follow_all(links, self.keep)

    def keep(self, response):
        yield {"url": response.url, "body": response.text}

process = CrawlerProcess({
    "ROBOTSTXT_OBEY": True, "CONCURRENT_REQUESTS": 2 * len(sites), "CONCURRENT_REQUESTS_PER_DOMAIN": 1,
    "DOWNLOAD_DELAY": delay, "DOWNLOAD_DELAY_JITTER": 0, "LOG_LEVEL": "ERROR", "COOKIES_ENABLED": False,
    "SCHEDULER_PRIORITY_QUEUE": "scrapy.pqueues.DownloaderAwarePriorityQueue", "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False, "FEEDS": {"pages.jsonl": {"format": "jsonlines"}},
})
process.crawl(Spider)
process.start()
"""


class Hosts:
    def __init__(self, pages: int, latency: float) -> None:
        self.latency, seeded = latency, random.Random(1)
        self.paths = ["/", "/mentions-legales", "/contact", *(f"/page-{number}" for number in range(pages - 3))]
        menu = "".join(f'<a href="{path}">{path}</a>' for path in self.paths)
        words = ["".join(seeded.choices("aeiourstnlmcp", k=seeded.randint(2, 10))) for _ in range(2000)]
        self.bodies = {"/robots.txt": b"User-agent: *\nDisallow: /private/\n"}
        for path in self.paths:
            text = "".join(f"<div><p>{' '.join(seeded.choices(words, k=30))}</p></div>" for _ in range(130))
            self.bodies[path] = f"<!doctype html><title>{path}</title><nav>{menu}</nav>{text}".encode()
        self.reset()

    def reset(self) -> None:
        self.first = self.last = 0.0
        self.served: set[tuple[str, str]] = set()
        self.open: Counter[str] = Counter()
        self.most_at_once = 0

    async def answer(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        host = writer.get_extra_info("sockname")[0]
        try:
            while True:
                path = (await reader.readuntil(b"\r\n\r\n")).split()[1].decode()
                self.first = self.first or time.monotonic()
                self.open[host] += 1
                self.most_at_once = max(self.most_at_once, self.open[host])
                await asyncio.sleep(self.latency)
                self.open[host] -= 1
                body, kind = self.bodies.get(path, b""), "plain" if path == "/robots.txt" else "html"
                head = f"HTTP/1.1 {'200 OK' if body else '404 Not Found'}\r\nContent-Type: text/{kind}; charset=utf-8"
                writer.write(f"{head}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
                self.last = time.monotonic()
                if path in self.paths:
                    self.served.add((host, path))
        except (asyncio.IncompleteReadError, ConnectionError):
            writer.close()


async def main(options: argparse.Namespace) -> None:
    hosts = Hosts(options.pages, options.latency)
    addresses = [f"127.0.{1 + number // 250}.{1 + number % 250}" for number in range(options.hosts)]
    servers = [await asyncio.start_server(hosts.answer, address, 0) for address in addresses]
    sites = ["http://{}:{}/".format(*server.sockets[0].getsockname()) for server in servers]
    crawlers = [
        ("Enseigne", sys.executable, ENSEIGNE),
        *([("Scrapy", options.scrapy, SCRAPY)] if options.scrapy else []),
    ]
    for name, python, program in crawlers:
        hosts.reset()
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "sites.json").write_text(json.dumps(sites), encoding="utf-8")
            Path(folder, "crawler.py").write_text(program, encoding="utf-8")
            # Enseigne counts its delay from the end of a reply, Scrapy from the start of a request.
            delay = options.delay + (options.latency if options.delay and name == "Scrapy" else 0)
            command = [Path(python).absolute(), "crawler.py", str(delay)]
            before = os.times().children_user
            await asyncio.to_thread(subprocess.run, command, cwd=folder, check=True)
        pages, seconds = len(hosts.served), hosts.last - hosts.first
        print(
            f"{name}: {pages} pages in {seconds:.1f} s, {pages / seconds:.0f} a second; "
            f"{os.times().children_user - before:.1f} s of CPU; at most {hosts.most_at_once} at once on a host"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--scrapy", help="a Python that has Scrapy; without it, Enseigne runs alone")
    parser.add_argument("--hosts", type=int, default=200)
    parser.add_argument("--pages", type=int, default=10, help="on each host")
    parser.add_argument("--latency", type=float, default=0.1)
    parser.add_argument("--delay", type=float, default=0, help="between two requests to a host")
    asyncio.run(main(parser.parse_args()))
