// The page's work: what the form holds, its result and the corrections. Each entry of the history has its own.

import { documentKeys, stepsFor } from "./corrections.js";
import { dropFiles, extract, fillForm, form, readForm } from "./form.js";
import { resultIn, Review } from "./review.js";
import { ask, asPage, complain, posting, token } from "./server.js";
import * as store from "./store.js";

const [outcome, welcome, stale] = ["outcome", "welcome", "stale"].map((id) => document.getElementById(id));
let work = { id: null, log: [] };
let review = null, jobs = 0;

function keep(parts) {
  const { id, form: typed, result, log } = Object.assign(work, parts);
  const about = {
    id, time: Date.now(), title: (result?.asked ?? typed)?.title, corrections: log.length,
    documents: result ? documentKeys(result) : [], threshold: result?.asked.options.threshold,
  };
  return store.save(id, { ...parts, about });
}

function markStale() {
  const now = readForm(), then = work.result?.asked;
  const input = ({ text, files }) => files ?? text, how = ({ options }) => JSON.stringify(options);
  stale.hidden = !review || (how(now) === how(then) && (input(now) === input(then) || !input(now).trim()));
  stale.textContent = stale.hidden ? "" : `下面还是上一次的结果，来自“${then.title}”。文本、文件或选项已经变了，点“抽取关系”才会更新。`;
}

/** Shows the work's result, as the server has drawn it in `page`. */
function present(page) {
  review?.release();
  outcome.replaceChildren(...(page?.getElementById("outcome").childNodes ?? []));
  if (welcome) welcome.hidden = Boolean(page);
  review = page && new Review(outcome, work.result, work.log, (log) => keep({ log }));
  markStale();
}

async function listEarlier() {
  const earlier = (await store.list()).filter(({ id, title }) => title && id !== work.id), list = welcome?.querySelector(".earlier");
  if (!list) return;
  list.hidden = earlier.length === 0;
  list.lastElementChild.replaceChildren(...earlier.map(({ id, title, time, corrections }) => element("li", {},
    element("button", { type: "button", className: "link", onclick: () => (history.pushState({ id }, ""), restore()) }, title),
    element("span", { className: "hint" }, `${new Date(time).toLocaleString("zh-CN")}${corrections ? ` · ${corrections} 处修正` : ""}`))));
}

/** Shows the work of the present entry of the history. What the user types meanwhile stays. */
async function restore() {
  const mine = (work = { id: history.state.id, log: [] }), kept = await store.load(mine.id);
  if (work !== mine) return;
  if (!mine.form) fillForm(kept.form);
  Object.assign(mine, { ...kept, ...mine, log: kept.log ?? [] });
  complain();
  listEarlier();
  const page = mine.result && (await ask("draw", posting(mine.result), asPage));
  if (work !== mine) return;
  if (page) mine.result = { ...resultIn(page), asked: mine.result.asked };
  present(page ?? null);
}

/** A document that comes again brings its latest corrections. Merges come only with the latest work, as two sets may clash. */
async function earlierCorrections(result) {
  const wanted = new Set(documentKeys(result)), logs = [];
  const latestFirst = (await store.list()).sort((a, b) => (b.id === work.id) - (a.id === work.id));
  for (const { id, documents, threshold } of latestFirst) {
    const keys = new Set(documents.filter((key) => wanted.delete(key)));
    if (keys.size === 0) continue;
    const { log = [] } = id === work.id ? work : await store.load(id, ["log"]);
    const merged = logs.some((steps) => steps.some((step) => step.rulings));
    logs.push(stepsFor(keys, merged ? log.map(({ rulings, ...rest }) => rest) : log, threshold === result.asked.options.threshold));
  }
  return logs.reverse().flat();
}

async function submit() {
  const asked = readForm();
  outcome.ariaBusy = String(++jobs > 0);
  const page = await extract();
  outcome.ariaBusy = String(--jobs > 0);
  if (!page) return;
  const result = { ...resultIn(page), asked }, log = await earlierCorrections(result);
  const again = work.result && log.length === work.log.length && String(documentKeys(work.result)) === String(documentKeys(result));
  if (work.result && !again) {
    // Back leads to the last result, and to the form that gave it.
    keep({ form: work.result.asked });
    history.pushState({ id: token() }, "");
  }
  work = { id: history.state.id };
  keep({ form: readForm(), result, log }).then(store.prune);
  present(page);
  outcome.querySelector("h2").focus();
  if (log.length) say(`沿用了之前的 ${log.length} 处修正。`);
}

async function clear() {
  const all = await Promise.all((await store.list()).map(async ({ id }) => [id, await store.load(id)]));
  await store.clear();
  await restore();
  const undo = async () => {
    await Promise.all(all.map(([id, parts]) => store.save(id, parts)));
    await restore();
    say("已恢复。");
  };
  say("已清除这个浏览器里的全部文本、结果和修正。", element("button", { type: "button", className: "link", onclick: undo }, "撤销清除"));
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  (event.submitter?.matches(".clear") ? clear : submit)();
});
form.addEventListener("input", () => {
  keep({ form: readForm() });
  markStale();
});
addEventListener("popstate", () => restore());
// After Back, the text on the screen is what the form reads.
addEventListener("pageshow", ({ persisted }) => persisted && readForm().text.trim() && dropFiles());
store.changes.onmessage = ({ data: id }) => (id === null || id === work.id) && restore();

document.addEventListener("click", ({ target }) => {
  for (const menu of document.querySelectorAll(".menu[open]")) menu.open = menu.contains(target);
});
document.addEventListener("keydown", ({ key, target }) => {
  const menu = target.closest(".menu[open]");
  if (key !== "Escape" || !menu) return;
  menu.open = false;
  menu.querySelector("summary").focus();
});

if (history.state?.id) restore();
else {
  history.replaceState({ id: (work.id = token()) }, "");
  listEarlier();
}
