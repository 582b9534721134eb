// Asks the server, and shows what goes wrong. The server draws its answers, and escapes them.

const problem = document.getElementById("problem");

export const token = () => crypto.getRandomValues(new Uint32Array(3)).join("");
export const asPage = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");
export const posting = (work) => ({ method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(work) });

export function complain(...lines) {
  problem.replaceChildren(...lines);
  if (lines.length) problem.scrollIntoView({ block: "nearest" });
}

/** What `read` makes of a good answer. Otherwise null, with the reason given to `report`. */
export async function ask(address, options, read, report = complain) {
  try {
    const response = await fetch(address, options);
    if (response.ok) return await read(response);
    report(...((await asPage(response)).getElementById("problem")?.childNodes ?? [`请求没有成功（${response.status}）。`]));
  } catch (error) {
    if (error.name !== "AbortError") report("连不上 zhrel，请确认它还在运行，然后再试一次。");
  }
  return null;
}
