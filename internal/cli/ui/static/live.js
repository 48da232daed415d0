// Asks for the page again and changes only what differs, so that scrolling, focus and typed text stay as they are.
// Everything else works without this script.
"use strict";

const timeout = 30000;
let shown = "";

function update(node, fresh) {
  if (node.nodeType !== Node.ELEMENT_NODE) {
    if (node.nodeValue !== fresh.nodeValue) node.nodeValue = fresh.nodeValue;
    return;
  }
  // Whether a <details> is open is the reader's choice.
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || value === node.getAttribute(name)) continue;
    if (value === null) node.removeAttribute(name);
    else node.setAttribute(name, value);
  }
  updateChildren(node, fresh);
}

// Pairs children by their id, and else in order by their tag.
function updateChildren(parent, fresh) {
  const keyOf = (node) => node.nodeName + "#" + (node.id || "");
  const unpaired = Map.groupBy(parent.childNodes, keyOf);
  const children = [...fresh.childNodes].map((child) => {
    const existing = unpaired.get(keyOf(child))?.shift();
    if (!existing) return child;
    update(existing, child);
    return existing;
  });

  // An element that is moved loses its focus and its scroll position, so what is in its way moves instead.
  for (const nodes of unpaired.values()) nodes.forEach((node) => node.remove());
  let next = parent.firstChild;
  for (const child of children) {
    const nextElement = next?.nodeType === Node.ELEMENT_NODE ? next : next?.nextElementSibling;
    if (child === next || child === nextElement || child.contains(document.activeElement)) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

// Keeps the last content, marked as out of date, below the cause.
function showStale(cause) {
  const text = cause + " What you see may be out of date.";
  const notice = document.getElementById("notice");
  if (notice.textContent !== text) {
    const paragraph = document.createElement("p");
    paragraph.textContent = text;
    notice.replaceChildren(paragraph);
  }
  document.body.classList.add("stale");
  document.title = "Not connected · Slipway";
  shown = "";
}

async function refresh() {
  const response = await fetch(location.href, { signal: AbortSignal.timeout(timeout) });
  const html = await response.text();
  if (html === shown) return;

  const page = new DOMParser().parseFromString(html, "text/html");
  const cause = page.getElementById("notice").textContent;
  if (cause && !document.getElementById("error")) {
    showStale(cause.replace(/\.?$/, "."));
    return;
  }
  document.title = page.title;
  update(document.body, page.body);
  shown = html;
}

function wait() {
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      document.removeEventListener("visibilitychange", done);
      resolve();
    };
    // A tab that nobody looks at only keeps its title up to date.
    const timer = setTimeout(done, document.hidden ? 30000 : Number(document.body.dataset.refresh));
    document.addEventListener("visibilitychange", done);
  });
}

async function follow() {
  // The confirmation of an action is shown until the first refresh after a few seconds.
  const address = new URL(location.href);
  if (address.searchParams.has("done")) {
    address.searchParams.delete("done");
    setTimeout(() => history.replaceState(null, "", address), 8000);
  }
  while (Number(document.body.dataset.refresh) > 0) {
    await wait();
    try {
      await refresh();
    } catch {
      showStale("slipway ui does not answer.");
    }
  }
}

follow();
