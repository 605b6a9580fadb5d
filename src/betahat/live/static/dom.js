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
export async function ask(path, body) {
  const response = await fetch(path, body && { method: "POST", body: JSON.stringify(body) }).catch(() => null);
  if (response?.ok) return response.json();
  if (!response || response.status === 403) throw Object.assign(new Error("betahat has stopped"), { stopped: true });
  const isJson = response.headers.get("content-type") === "application/json";
  throw new Error(isJson ? (await response.json()).error : await response.text());
}
