// The form: its text or files, its options, and the job that it starts.

import { ask, asPage, complain, token } from "./server.js";

export const form = document.getElementById("input");
const { text, file } = form.elements;
const picked = form.querySelector(".picked"), more = form.querySelector(".more"), progress = document.getElementById("progress");
const fileOptions = [...form.querySelectorAll(".options [name]")];

/** `id` is new with each choice, for a file may come back corrected under its old name. */
let chosen = null;
let running = null;

const changed = () => form.dispatchEvent(new Event("input"));

/** What the form would read, and how. */
export function readForm() {
  const options = Object.fromEntries([...new FormData(form)].filter(([name]) => name !== "file" && name !== "text"));
  return { text: text.value, options, files: chosen?.id, title: chosen?.title ?? [...text.value.trim().slice(0, 80)].slice(0, 24).join("") };
}

/** Files are never brought back, so the form reads what it shows. */
export function fillForm({ text: typed = "", options = {} } = {}) {
  running?.abort();
  if (text.value !== typed) text.value = typed;
  form.elements.open.checked = "open" in options;
  for (const field of [form.elements.threshold, ...fileOptions]) field.value = options[field.name] ?? "";
  chosen = null;
  showChoices();
}

function showChoices() {
  picked.hidden = !chosen;
  picked.firstElementChild.textContent = chosen?.title ?? "";
  const set = fileOptions.filter((field) => field.value.trim()).map((field) =>
    `${field.closest("label").querySelector("span").textContent} ${field.selectedOptions?.[0].text ?? field.value}`);
  more.querySelector(".set").textContent = set.length ? `：${set.join("，")}` : "";
}

export function dropFiles() {
  chosen = null;
  changed();
}

function choose(files) {
  chosen = { id: token(), files, title: files.length > 1 ? `${files[0].name} 等 ${files.length} 个文件` : files[0].name };
  changed();
  form.requestSubmit();
}

/** What stands in the way of sending the chosen files, if anything. */
async function obstacle(files) {
  if (files.reduce((size, one) => size + one.size, 0) > Number(file.dataset.limit)) return file.dataset.tooLarge;
  for (const one of files) {
    const fault = await one.arrayBuffer().then(() => null, (error) => error);
    if (fault) return `读不了“${one.name}”。如果它在选好之后改动或移走了，请重新选择它；如果它是文件夹，请打开它，选中里面的文件。`;
  }
  return null;
}

function showProgress(job) {
  const [bar, status, seconds] = progress.children, began = Date.now();
  let timer;
  async function look() {
    progress.hidden = false;
    seconds.textContent = `已用 ${Math.floor((Date.now() - began) / 1000)} 秒`;
    const { text: doing, share } = (await ask(`progress/${job}`, {}, (response) => response.json(), () => {})) ?? {};
    if (timer === null) return;
    if (doing) status.textContent = doing;
    if (typeof share === "number") bar.value = share;
    else if (doing) bar.removeAttribute("value");
    timer = setTimeout(look, 500);
  }
  bar.removeAttribute("value");
  status.textContent = "正在抽取……";
  // A quick answer comes before the bar, so that the page does not jump.
  timer = setTimeout(look, 250);
  return () => {
    clearTimeout(timer);
    timer = null;
    progress.hidden = true;
  };
}

/** The page of results, or null if the job failed, was cancelled or was overtaken. */
export async function extract() {
  running?.abort();
  const { signal } = (running = new AbortController());
  const job = token(), body = new FormData(form), files = chosen?.files ?? [];
  body.delete("file");
  for (const one of files) body.append("file", one);
  complain();
  const why = await obstacle(files);
  if (why) complain(why);
  if (why || signal.aborted) return null;
  const hide = showProgress(job);
  signal.addEventListener("abort", hide);
  const page = await ask(`${form.action}?job=${job}`, { method: "POST", body, signal }, asPage);
  signal.removeEventListener("abort", hide);
  if (signal.aborted) return null;
  hide();
  return page;
}

// What the browser would restore by itself may not be what this entry of the history holds.
form.autocomplete = "off";
form.addEventListener("input", showChoices);
progress.querySelector("button").addEventListener("click", () => running.abort());
more.addEventListener("click", () => (more.ariaExpanded = String(form.classList.toggle("expanded"))));

text.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !event.isComposing) form.requestSubmit();
});
for (const sample of form.querySelectorAll("[name=sample]")) {
  sample.addEventListener("click", () => {
    text.focus();
    text.select();
    // Unlike setting the value, this leaves a step to undo.
    if (!document.execCommand("insertText", false, sample.dataset.text)) text.value = sample.dataset.text;
    sample.focus();
    dropFiles();
  });
}

// The form reads whichever came last, the text or the files.
text.addEventListener("input", () => (chosen = null));
picked.querySelector("button").addEventListener("click", () => (dropFiles(), text.focus()));
file.addEventListener("change", () => {
  const files = [...file.files];
  // Or choosing the same name again would be no change.
  file.value = "";
  if (files.length) choose(files);
});
document.addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dragging");
});
document.addEventListener("dragleave", () => document.body.classList.remove("dragging"));
document.addEventListener("drop", (event) => {
  document.body.classList.remove("dragging");
  const { files, items } = event.dataTransfer;
  if (files.length === 0) return;
  event.preventDefault();
  const folder = [...items].map((item) => item.webkitGetAsEntry()).find((entry) => entry?.isDirectory);
  if (folder) complain(`“${folder.name}”是文件夹。请打开它，把里面的文件一起选中，再拖进来。`);
  else choose([...files]);
});

// Messages offer remedies: a column to pick, no options at all, or open triples.
document.addEventListener("click", ({ target }) => {
  const { option } = target.dataset;
  if (target.matches(".try-open")) form.elements.open.checked = true;
  else if (option) form.elements[option].value = target.value;
  else if (option === "") for (const field of fileOptions) field.value = "";
  else return;
  changed();
  form.requestSubmit();
});
