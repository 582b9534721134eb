// Keeps each piece of work in this browser, under the id of its entry in the history.

const PARTS = ["about", "form", "result", "log"];
const MOST_UNCORRECTED = 20;

const settled = (request) => new Promise((resolve, reject) => {
  request.onsuccess = request.oncomplete = () => resolve(request.result);
  request.onerror = request.onabort = () => reject(request.error);
});

const opening = indexedDB.open("zhrel", 1);
opening.onupgradeneeded = () => PARTS.forEach((part) => opening.result.createObjectStore(part));
const opened = settled(opening);

/** Tells other tabs the id of what has changed, or null for everything. */
export const changes = new BroadcastChannel("zhrel");

async function change(id, action) {
  try {
    const transaction = (await opened).transaction(PARTS, "readwrite");
    for (const part of PARTS) action(transaction.objectStore(part), part);
    transaction.commit();
    await settled(transaction);
    changes.postMessage(id);
  } catch {
    say("浏览器没能保存这份工作，刷新后会丢失。请先下载。");
  }
}

const read = async (part, how) => settled(how((await opened).transaction(part).objectStore(part)));

/** Saves the parts that are given. */
export const save = (id, parts) => change(id, (store, part) => part in parts && store.put(parts[part], id));

export const clear = () => change(null, (store) => store.clear());

export async function load(id, parts = PARTS) {
  const values = await Promise.all(parts.map((part) => read(part, (store) => store.get(id)).catch(() => undefined)));
  return Object.fromEntries(parts.map((part, index) => [part, values[index]]).filter(([, value]) => value));
}

/** The `about` of everything kept, the latest first. */
export async function list() {
  const all = await read("about", (store) => store.getAll()).catch(() => []);
  return all.sort((a, b) => b.time - a.time);
}

/** Work with corrections stays until the user clears it. */
export async function prune() {
  const old = (await list()).filter((about) => !about.corrections).slice(MOST_UNCORRECTED);
  for (const { id } of old) await change(id, (store) => store.delete(id));
}
