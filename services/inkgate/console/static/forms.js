// What every form and control does: act once, answer to its key, and use the operator's own day.

// Long enough for any answer. After it, a form whose sending was stopped can be sent again.
const SENDING_MS = 15000;
let sentAt = -Infinity;

export const isSending = () => performance.now() - sentAt < SENDING_MS;

// The second click of a double click may come down on the next page, on another button.
addEventListener("click", (event) => {
  if (event.detail > 1 && event.target.closest("a, button")) event.preventDefault();
}, { capture: true });

addEventListener("submit", (event) => {
  if (event.target.method !== "post") return;
  if (isSending()) event.preventDefault();
  else sentAt = performance.now();
});
addEventListener("pageshow", () => (sentAt = -Infinity));

addEventListener("formdata", ({ target, formData }) => {
  for (const { name, value, dataset } of target.querySelectorAll("[data-clock]")) {
    if (!value) continue;
    const moment = `${value}T${dataset.clock}`;
    const east = -new Date(moment).getTimezoneOffset();
    const offset = new Date(Math.abs(east) * 60000).toISOString().slice(11, 16);
    formData.set(name, `${moment}${east < 0 ? "-" : "+"}${offset}`);
  }
}, { capture: true });

addEventListener("keydown", (event) => {
  // The browser would press the form's first button, which confirms or erases.
  if (event.key === "Enter" && event.target.type === "checkbox") return event.preventDefault();
  const typing = event.target.matches("textarea, select, input:not([type=radio], [type=checkbox], [type=range])");
  if (typing && event.key === "Escape") return event.target.blur();
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  const controls = [...document.querySelectorAll("[aria-keyshortcuts]")];
  controls.find((each) => each.getAttribute("aria-keyshortcuts") === event.key.toLowerCase())?.click();
});

document.querySelector("[data-back]")?.addEventListener("click", () => history.back());
document.querySelector("[data-dismiss]")?.addEventListener("click", ({ target }) => target.parentNode.remove());
