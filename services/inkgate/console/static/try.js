// The try-it station: a pad to sign on, and the reply as a kiosk would show it.

const [form, pad, scan, prompt, outcome, detail] =
  ["try", "pad", "scan", "prompt", "outcome", "detail"].map((id) => document.getElementById(id));
const pen = Object.assign(pad.getContext("2d"), {
  fillStyle: "#fff", strokeStyle: "#1b2a5e", lineWidth: 3.5, lineCap: "round", lineJoin: "round",
});
let last = null;

function clear() {
  pen.fillRect(0, 0, pad.width, pad.height);
  scan.value = "";
}

function position(event) {
  const scale = pad.width / pad.clientWidth;
  return [event.offsetX * scale, event.offsetY * scale];
}

function show(text, name = "", more = "") {
  prompt.textContent = text;
  outcome.textContent = name.replaceAll("_", " ");
  outcome.className = name && `tag ${name}`;
  detail.textContent = more;
}

async function send() {
  const body = scan.files[0] ?? (await new Promise((done) => pad.toBlob(done)));
  const response = await fetch(`/try/capture?${new URLSearchParams(new FormData(form))}`, {
    method: "POST", body, headers: { "X-CSRF": form.dataset.csrf },
  });
  if (response.redirected) return location.reload();
  const reply = await response.json();
  if (!response.ok) return show(reply.detail);
  const progress = reply.need && `${reply.have} of ${reply.need}`;
  const more = [reply.reason?.replaceAll("_", " "), progress, reply.detail].filter(Boolean);
  show(reply.prompt ?? "Please try again in a moment.", reply.outcome, more.join(" · "));
  clear();
}

pad.addEventListener("pointerdown", (event) => {
  pad.setPointerCapture(event.pointerId);
  scan.value = "";
  last = position(event);
});
pad.addEventListener("pointermove", (event) => {
  if (!last) return;
  pen.beginPath();
  pen.moveTo(...last);
  last = position(event);
  pen.lineTo(...last);
  pen.stroke();
});
pad.addEventListener("lostpointercapture", () => (last = null));
document.getElementById("clear").addEventListener("click", clear);
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  // A second press would send the same slip again, which is a replay.
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  show("One moment, please.");
  await send().catch(() => show("The console cannot be reached."));
  form.ariaBusy = "false";
});
clear();
