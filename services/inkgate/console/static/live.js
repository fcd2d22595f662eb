// Keeps each [data-live] element as the server would draw it now. The attribute names the page
// to ask, or is empty for this one. Asking for the whole state means nothing can be missed.

const lastSeen = new Map();
const clock = new Intl.DateTimeFormat(undefined, {
  day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
});

function showLocalTimes() {
  for (const time of document.querySelectorAll("time")) {
    time.textContent = clock.format(new Date(time.dateTime));
    time.title = time.dateTime;
  }
}

async function refresh(url, elements) {
  const response = await fetch(url || location.href);
  if (response.redirected || response.status === 404) return location.reload();
  if (!response.ok) throw new Error(response.statusText);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const element of elements) {
    const fresh = page.getElementById(element.id);
    if (!fresh.hasAttribute("data-live")) element.removeAttribute("data-live");
    if (fresh.innerHTML === lastSeen.get(element.id)) continue;
    lastSeen.set(element.id, fresh.innerHTML);
    const focused = element.contains(document.activeElement) && document.activeElement;
    element.replaceChildren(...fresh.childNodes);
    if (focused) twinOf(focused, element)?.focus({ preventScroll: true });
  }
}

function twinOf(control, within) {
  if (control.id) return document.getElementById(control.id);
  return [...within.querySelectorAll("a")].find((link) => link.href === control.href);
}

async function keepFresh() {
  const byUrl = Map.groupBy(document.querySelectorAll("[data-live]"), (each) => each.dataset.live);
  const results = await Promise.allSettled([...byUrl].map((group) => refresh(...group)));
  document.getElementById("offline").hidden = results.every(({ status }) => status === "fulfilled");
  showLocalTimes();
  setTimeout(keepFresh, 1000);
}

for (const element of document.querySelectorAll("[data-live]")) {
  lastSeen.set(element.id, element.innerHTML);
}
showLocalTimes();
document.querySelector("[data-back]")?.addEventListener("click", () => history.back());
setTimeout(keepFresh, 1000);
