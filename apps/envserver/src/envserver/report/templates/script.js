"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

async function unpack(episode) {
  const body = episode.querySelector("[data-packed]");
  if (!episode.open || !body) return;
  const bytes = Uint8Array.from(atob(body.dataset.packed), (byte) => byte.charCodeAt(0));
  delete body.dataset.packed;
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  // Markup from the same escaping templates as the rest of the page.
  body.innerHTML = await new Response(stream).text();
}

function reveal(hash) {
  const episode = document.getElementById(hash.slice(1));
  if (!episode?.matches(".episode")) return;
  episode.classList.remove("aside");
  episode.open = true;
}

function compare(cohort) {
  const ticked = new Set(all("input:checked", cohort).map((box) => box.closest("tr").dataset.episode));
  cohort.classList.toggle("comparing", ticked.size > 0);
  for (const part of all("[data-episode]", cohort)) {
    part.classList.toggle("aside", ticked.size > 0 && !ticked.has(part.dataset.episode));
  }
}

function sortBy(heading) {
  const table = heading.closest("table");
  const sign = heading.getAttribute("aria-sort") === "descending" ? 1 : -1;
  for (const other of all("[aria-sort]", table)) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const value = (row) => Number(row.cells[heading.cellIndex].dataset.value);
  const [body] = table.tBodies;
  body.append(...[...body.rows].sort((a, b) => sign * (value(a) - value(b))));
}

for (const episode of all(".episode")) episode.addEventListener("toggle", () => unpack(episode));
for (const button of all("th button")) {
  button.addEventListener("click", () => sortBy(button.parentElement));
}
for (const cohort of all(".cohort")) cohort.addEventListener("change", () => compare(cohort));
addEventListener("click", ({ target }) => reveal(target.closest("a")?.getAttribute("href") ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);
