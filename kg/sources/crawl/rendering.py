"""Runs a page's scripts in Chromium. The browser has no network: each of its requests goes through the Fetcher."""

import asyncio
import os
import shutil
from contextlib import AsyncExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from kg.sources.crawl.archive import Capture
from kg.sources.crawl.fetcher import Fetcher
from kg.sources.crawl.guard import FetchError
from ontologies.errors import EnseigneError

if TYPE_CHECKING:
    from playwright.async_api import Browser, BrowserContext, Route

PAGES_AT_ONCE = 2
MAX_REQUESTS = 40
NEEDED = ("script", "xhr", "fetch")
NO_NETWORK = [
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
]


class RenderError(EnseigneError):
    """The page was not rendered; the message completes "its text is written by scripts, and…"."""


class ScriptRenderer:
    """The browser starts with the first page that needs it."""

    def __init__(self, fetcher: Fetcher) -> None:
        self.fetcher, self.settings = fetcher, fetcher.settings
        self._browser: Browser | None = None
        self._resources = AsyncExitStack()
        self._starting, self._slots = asyncio.Lock(), asyncio.Semaphore(PAGES_AT_ONCE)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._resources.aclose()

    async def render(self, capture: Capture) -> Capture:
        if not self.settings.render:
            raise RenderError("rendering is switched off")
        try:
            from playwright.async_api import Error
        except ImportError:
            raise RenderError("the `render` extra is not installed") from None
        try:
            async with self._slots:
                context = await (await self._start()).new_context(
                    user_agent=self.settings.user_agent, service_workers="block", accept_downloads=False
                )
                try:
                    body = await asyncio.wait_for(self._run(context, capture), 2 * self.settings.crawl_timeout)
                finally:
                    await context.close()
        except TimeoutError:
            raise RenderError("they did not end in time") from None
        except Error as error:
            raise RenderError(f"Chromium failed: {error.message.splitlines()[0]}") from None
        if len(body) > self.settings.crawl_max_bytes:
            raise RenderError(f"they write more than {self.settings.crawl_max_bytes:,} bytes")
        # No validators: the shell may stay the same while what its scripts load changes.
        return Capture(replace(capture.page, body=body, content_type="text/html; charset=utf-8"))

    async def _start(self) -> "Browser":
        from playwright.async_api import async_playwright

        async with self._starting:
            if self._browser is None or not self._browser.is_connected():
                await self._resources.aclose()
                playwright = await self._resources.enter_async_context(async_playwright())
                browser = await playwright.chromium.launch(
                    executable_path=self.settings.chromium or shutil.which("chromium"),
                    args=NO_NETWORK,
                    chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),  # root cannot have one
                )
                self._browser = await self._resources.enter_async_context(browser)
            return self._browser

    async def _run(self, context: "BrowserContext", capture: Capture) -> bytes:
        from playwright.async_api import Error
        from playwright.async_api import TimeoutError as BrowserTimeout

        page, budget = capture.page, iter(range(MAX_REQUESTS))

        async def answer(route: "Route") -> None:
            request = route.request
            with suppress(Error):  # the page may have been closed meanwhile
                if request.is_navigation_request() and request.url == page.url:
                    return await route.fulfill(body=page.body, content_type=page.content_type)
                if request.method == "GET" and request.resource_type in NEEDED and next(budget, None) is not None:
                    with suppress(FetchError):
                        reply = await self.fetcher.get(request.url, types=())
                        shared = {name: value for name, value in reply.headers.items() if "access-control" in name}
                        return await route.fulfill(body=reply.body, content_type=reply.content_type, headers=shared)
                await route.abort("aborted")

        await context.route("**/*", answer)
        await context.route_web_socket("**/*", lambda socket: None)
        tab = await context.new_page()
        await tab.goto(page.url, wait_until="commit")
        with suppress(BrowserTimeout):  # a page that polls is never idle, yet has its text
            await tab.wait_for_load_state("networkidle", timeout=self.settings.crawl_timeout * 1000)
        return (await tab.content()).encode("utf-8-sig", errors="replace")  # the mark overrides an older charset
