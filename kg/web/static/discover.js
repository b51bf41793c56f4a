// Follows a running crawl: its progress each second, and its results less often, since ranking them costs more.
const TICKS_PER_RANKING = 5;

async function refresh(url, ids) {
  const reply = await fetch(url, { cache: "no-store" });
  if (!reply.ok) throw new Error(reply.statusText);
  const page = new DOMParser().parseFromString(await reply.text(), "text/html");
  for (const id of ids) document.getElementById(id).replaceWith(page.getElementById(id));
}

const polled = () => document.getElementById("progress").dataset.poll;
// Results must not move under the pointer or the keyboard.
const inUse = () => document.querySelector("#results:hover, #results:focus-within, #results details[open]");

for (let tick = 1; polled(); tick++) {
  await new Promise((resume) => setTimeout(resume, 1000));
  try {
    await refresh(polled(), ["progress"]);
    if (!polled()) await refresh(location.href, ["controls", "results"]);
    else if (tick % TICKS_PER_RANKING === 0 && !inUse()) await refresh(location.href, ["results"]);
  } catch {
    // The server may be restarting: the next tick tries again.
  }
}
