// Keeps each [data-live] element as the server would draw it now. The attribute names the page
// to ask, or is empty for this one. Asking for the whole state means nothing can be missed.

import { isSending } from "./forms.js";
import { steadily } from "./pointer.js";

const PATIENCE_MS = 5000;
const lastSeen = new Map();
const clock = new Intl.DateTimeFormat(undefined, {
  day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
});

function showLocalTimes(within) {
  for (const time of within.querySelectorAll("time")) {
    time.textContent = clock.format(new Date(time.dateTime));
    time.title = time.dateTime;
  }
}

// Gives the status of the response.
async function refresh(url, elements) {
  const response = await fetch(url || location.href, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (isSending()) return 200;
  if (response.redirected || response.status === 404) {
    location.reload();
  } else if (response.status === 200) {
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    for (const element of elements) update(element, page.getElementById(element.id));
  }
  return response.status;
}

function update(element, fresh) {
  element.dataset.live = fresh.dataset.live;
  if (fresh.innerHTML === lastSeen.get(element.id)) return;
  lastSeen.set(element.id, fresh.innerHTML);
  showLocalTimes(fresh);
  const focused = element.contains(document.activeElement) && document.activeElement;
  steadily(() => element.replaceChildren(...fresh.childNodes));
  if (focused) twinOf(focused, element)?.focus({ preventScroll: true });
}

function twinOf(control, within) {
  if (control.id) return document.getElementById(control.id);
  return [...within.querySelectorAll("a")].find((link) => link.href === control.href);
}

function showBanner(id, shown) {
  const banner = document.getElementById(id);
  if (banner.hidden === shown) steadily(() => (banner.hidden = !shown));
}

async function keepFresh() {
  const byUrl = Map.groupBy(document.querySelectorAll("[data-live]"), (each) => each.dataset.live);
  const statuses = await Promise.all([...byUrl].map((group) => refresh(...group).catch(() => 0)));
  const databaseAway = statuses.includes(503);
  showBanner("database-away", databaseAway);
  showBanner("offline", !databaseAway && statuses.some((status) => !status || status >= 400));
  setTimeout(keepFresh, 1000);
}

for (const element of document.querySelectorAll("[data-live]")) {
  lastSeen.set(element.id, element.innerHTML);
}
showLocalTimes(document);
setTimeout(keepFresh, 1000);
