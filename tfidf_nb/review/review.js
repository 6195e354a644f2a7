// Displays one pair at a time, and sends each answer to the kernel.
//
// The kernel sends the next pairs and the latest labelled ones in advance, so a key applies to the
// displayed pair without waiting for a reply. A message has an `id`, which the kernel echoes; the
// `pair_id` that it applies to; the `next_id` that is now displayed; and, unless it is an undo,
// `is_match`.

import { hideSnapshot, morphChildren } from "../display/widgets/dom.js";
import { isolateKeyboard } from "../display/widgets/keyboard.js";

const ACTIONS = { Y: "yes", N: "no", S: "skip", U: "undo" };
const ANSWERS = { yes: true, no: false, skip: null };

const getPairId = (pair) => pair?.dataset.key;

function render({ model, el }) {
  const viewId = Math.random().toString(36).slice(2);
  let messageCount = 0;
  let pendingId = null;
  let panes = null;
  let history = [];
  let queue = [];

  /** Adopt the kernel's pairs. While a message is pending they are outdated, so only add to ours. */
  function updatePairs() {
    const template = document.createElement("template");
    template.innerHTML = model.get("_html");
    panes = template.content;
    const data = panes.removeChild(panes.querySelector("data"));
    const getPairs = (name) => [...data.querySelector(`[data-list=${name}]`).children];
    if (data.dataset.messageId === pendingId) pendingId = null;
    if (pendingId) {
      const ids = new Set([...history, ...queue].map(getPairId));
      queue.push(...getPairs("queue").filter((pair) => !ids.has(getPairId(pair))));
    } else [history, queue] = [getPairs("history"), getPairs("queue")];
    updateHtml();
    return data.dataset;
  }

  function updateHtml() {
    const content = panes.cloneNode(true);
    const placeholder = pendingId ? "Waiting for the kernel…" : "No pairs are left to review.";
    content.querySelector(".tn-pair").append(queue[0]?.cloneNode(true) ?? placeholder);
    for (const button of content.querySelectorAll("[data-action]")) {
      if (!getSource(button.dataset.action).length) button.ariaDisabled = "true";
    }
    morphChildren(el, content);
    el.ariaBusy = String(pendingId !== null);
  }

  const getSource = (action) => (action === "undo" ? history : queue);

  function sendAction(action) {
    if (!getSource(action).length || el.matches(".jupyter-widgets-disconnected")) return;
    const pair = action === "undo" ? history.pop() : queue.shift();
    if (action === "undo") queue.unshift(pair);
    else history.push(pair);
    pendingId = `${viewId}-${messageCount++}`;
    const ids = { id: pendingId, pair_id: getPairId(pair), next_id: getPairId(queue[0]) };
    model.send(action === "undo" ? ids : { ...ids, is_match: ANSWERS[action] });
    updateHtml();
  }

  el.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) sendAction(button.dataset.action);
  });
  el.addEventListener("keydown", (event) => {
    // `keyCode` names the Latin letter on a keyboard layout of another script.
    const action = ACTIONS[String.fromCharCode(event.keyCode)];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    // A key that is held down would answer pairs that nobody has read.
    if (!event.repeat) sendAction(action);
  });

  // anywidget removes the listener with which ipywidgets adds this class when the kernel is lost.
  const markDisconnected = () => el.classList.add("jupyter-widgets-disconnected");
  model.on("comm_live_update", markDisconnected);

  const controller = new AbortController();
  isolateKeyboard(el, controller.signal);
  hideSnapshot(updatePairs().snapshotId);
  model.on("change:_html", updatePairs);
  return () => {
    controller.abort();
    model.off("change:_html", updatePairs);
    model.off("comm_live_update", markDisconnected);
  };
}

export default { render };
