// Making elements. A string is always text: only `fromHtml` parses, and it is for the checker's own HTML.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

export const button = (label, onclick, className = "") => element("button", { type: "button", className, onclick }, label);

export const fromHtml = (innerHTML) => element("template", { innerHTML }).content;

// Resolves to the server's JSON. Rejects with its `error`, or with `stopped` set if our server is no longer there.
export async function ask(path, body = undefined) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  if (response?.ok) return response.json();
  if (!response || response.status === 403) throw Object.assign(new Error("betahat has stopped"), { stopped: true });
  const isJson = response.headers.get("content-type") === "application/json";
  throw new Error(isJson ? (await response.json()).error : await response.text());
}

// One notice of each kind stands at the top of the page, until it is called without a text.
export function notice(kind, text, ...buttons) {
  const old = byId(`notice-${kind}`);
  if (text && old?.firstChild.data === text) return;
  old?.remove();
  if (text) byId("notices").append(element("p", { id: `notice-${kind}`, className: "notice undecided" }, text, ...buttons));
}

for (const close of document.querySelectorAll("dialog .close")) close.onclick = () => close.closest("dialog").close();
