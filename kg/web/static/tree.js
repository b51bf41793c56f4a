// Unfolds a concept's children in place.

document.querySelector(".tree")?.addEventListener("click", async ({ target }) => {
  if (!target.matches(".twist")) return;
  target.ariaExpanded = target.ariaExpanded !== "true";
  const { children } = target.dataset;
  if (!children) return;
  delete target.dataset.children;
  const response = await fetch(children).catch(() => null);
  if (response?.ok) target.parentElement.insertAdjacentHTML("afterend", await response.text());
  else target.parentElement.querySelector("a").click();
});
