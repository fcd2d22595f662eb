// When a page changes by itself, a click still lands on what it was aimed at, or on nothing.

const REACTION_MS = 700;
let pointer = null;
// The control that slid under the pointer, and until when a click on it is taken for a mistake.
let intruder = null;
let suspectUntil = 0;

const underPointer = (selector) => pointer && document.elementFromPoint(...pointer)?.closest(selector);

function aim() {
  const control = underPointer("a, button");
  return control && [control.closest("[id]")?.id, control.href, control.textContent].join();
}

export function steadily(change) {
  const [aimed, row] = [aim(), underPointer("article[id], tr[id]")];
  const top = row?.getBoundingClientRect().top;
  change();
  const shift = row && document.getElementById(row.id)?.getBoundingClientRect().top - top;
  if (shift) {
    // A short page has to grow before it can be scrolled.
    document.body.style.minHeight = `${scrollY + shift + innerHeight}px`;
    scrollBy(0, shift);
  }
  if (aim() !== aimed) [intruder, suspectUntil] = [aim(), Infinity];
}

addEventListener("pointermove", (event) => {
  // A finger leaves no pointer behind.
  pointer = event.pointerType === "touch" ? null : [event.clientX, event.clientY];
  if (suspectUntil === Infinity) suspectUntil = performance.now() + REACTION_MS;
});
document.documentElement.addEventListener("pointerleave", () => (pointer = null));

addEventListener("click", (event) => {
  // Keys make clicks too, with a count of 0.
  if (event.detail && intruder && aim() === intruder && performance.now() < suspectUntil) {
    event.preventDefault();
    intruder = null;
  }
}, { capture: true });
