// Shows the chosen signature of the visit with the chosen reference, and zooms both as one.

const [stage, marks, zoom] = ["stage", "marks", "zoom"].map((id) => document.getElementById(id));
const chosen = (name) => document.querySelector(`[name=${name}]:checked`);
const references = document.querySelectorAll("[name=reference]");
const nearest = () => references[chosen("probe").dataset.nearest];

function show(name, caption, source) {
  const figure = document.getElementById(name);
  figure.querySelector("figcaption").textContent = caption;
  figure.querySelector("img").src = source ?? chosen(name).nextElementSibling.src;
}

function draw() {
  const { caption, marked } = chosen("probe").dataset;
  stage.className = chosen("mode")?.value ?? "alone";
  stage.style.setProperty("--zoom", zoom.value);
  // Marks would hide the strokes that lie under them, and flash in a flicker.
  if (marks) marks.disabled = stage.className !== "side" || !marked;
  show("probe", caption, marks?.checked && !marks.disabled ? marked : null);
  const reference = chosen("reference");
  if (!reference) return;
  const taken = reference.closest("figure").querySelector("figcaption").textContent;
  const likeness = marked && reference === nearest() ? ", the nearest" : "";
  show("reference", `${reference.dataset.caption}${likeness} · ${taken}`);
}

function chooseNearest() {
  if (references.length) nearest().checked = true;
}

addEventListener("input", ({ target }) => {
  if (target.name === "probe") chooseNearest();
  if (target.matches("#comparison *, .pick *")) draw();
});
stage.addEventListener("pointermove", (event) => {
  const frame = event.target.closest(".frame")?.getBoundingClientRect();
  if (!frame) return;
  const [x, y] = [(event.clientX - frame.left) / frame.width, (event.clientY - frame.top) / frame.height];
  stage.style.setProperty("--focus", `${100 * x}% ${100 * y}%`);
});
stage.addEventListener("click", () => {
  zoom.value = zoom.value > 1 ? 1 : 2.5;
  draw();
});
chooseNearest();
draw();
