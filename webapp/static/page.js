// Sends the form and follows links without leaving the page. The server draws the answers, and escapes them.
"use strict";

const form = document.querySelector("form");
const { text, file } = form.elements;
const outcome = document.getElementById("outcome");
const problem = document.getElementById("problem");
const progress = document.getElementById("progress");
const picked = form.querySelector(".picked");
const dialog = document.querySelector("dialog");
let running = null;

function complain(...lines) {
  problem.replaceChildren(...lines);
  problem.scrollIntoView({ block: "nearest" });
}

const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

/** What `read` makes of a good answer. Otherwise null, with the reason shown. */
async function ask(address, read, options = {}) {
  problem.replaceChildren();
  try {
    const response = await fetch(address, options);
    if (response.ok) return await read(response);
    complain(...((await parse(response)).getElementById("problem")?.childNodes ?? [`请求没有成功（${response.status}）。`]));
  } catch (error) {
    // A browser also fails like this when the chosen file has been saved again since it was chosen.
    const orFile = options.body && file.files.length ? "如果文件在选好之后改动过，请重新选择它。" : "";
    if (error.name !== "AbortError") complain(`连不上 zhrel，请确认它还在运行，然后再试一次。${orFile}`);
  }
  return null;
}

function showFile() {
  picked.hidden = file.files.length === 0;
  picked.firstElementChild.textContent = file.files[0]?.name ?? "";
}

function dropFile() {
  file.value = "";
  showFile();
}

async function extract() {
  if (file.files[0]?.size > Number(file.dataset.limit)) return complain(file.dataset.tooLarge);
  running?.abort();
  const mine = (running = new AbortController());
  const seconds = progress.querySelector(".seconds"), began = Date.now();
  seconds.textContent = "";
  // A quick answer comes before the bar, so that the page does not jump.
  const clock = setInterval(() => {
    progress.hidden = false;
    seconds.textContent = `已用 ${Math.floor((Date.now() - began) / 1000)} 秒`;
  }, 250);
  outcome.setAttribute("aria-busy", "true");
  const page = await ask(form.action, parse, { method: "POST", body: new FormData(form), signal: mine.signal });
  clearInterval(clock);
  if (running !== mine) return;
  progress.hidden = true;
  outcome.removeAttribute("aria-busy");
  if (mine.signal.aborted) return;
  // After a failure, the last text's results would pass for this one's.
  releaseFindings();
  outcome.replaceChildren(...(page?.getElementById("outcome").childNodes ?? []));
  releaseFindings = page ? showFindings(outcome.querySelector(".findings")) : () => {};
  outcome.querySelector("h2")?.focus();
}

async function explain(link) {
  const page = await ask(link.href, parse);
  if (!page) return;
  dialog.lastElementChild.replaceChildren(page.querySelector(".explanation"));
  dialog.showModal();
  dialog.querySelector(".word.object")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

async function download(link) {
  link.closest("details").open = false;
  link.closest("details").querySelector("summary").focus();
  const blob = await ask(link.href, (response) => response.blob());
  if (!blob) return;
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: link.dataset.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (event.submitter?.name === "sample") {
    text.value = event.submitter.dataset.text;
    dropFile();
  }
  extract();
});
text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) form.requestSubmit();
});
progress.querySelector("button").addEventListener("click", () => running.abort());

// The form reads whichever came last, the text or the file.
text.addEventListener("input", dropFile);
picked.querySelector("button").addEventListener("click", () => {
  dropFile();
  text.focus();
});
file.addEventListener("change", () => {
  showFile();
  if (file.files.length) form.requestSubmit();
});
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  const { files } = event.dataTransfer;
  if (files.length === 0) return;
  event.preventDefault();
  if (files.length > 1) return complain("一次只能读一个文件。要处理整个文件夹，请用命令行 zhrel extract。");
  file.files = files;
  file.dispatchEvent(new Event("change"));
});

outcome.addEventListener("click", (event) => {
  const link = event.target.closest("a");
  if (link && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    (link.dataset.name ? download : explain)(link);
  } else if (event.target.matches(".try-open")) {
    form.elements.open.checked = true;
    form.requestSubmit();
  }
});
dialog.addEventListener("click", ({ target }) => (target === dialog || target.matches(".close")) && dialog.close());

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});
document.addEventListener("keydown", ({ key, target }) => {
  const menu = target.closest(".menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});
showFile();
