// Displays the HTML that the kernel sends, and reports clicks and text input.
//
// An element's `data-send` is a JSON array: an action's name, then its arguments at render time.
// A message therefore refers to what was displayed, however late the kernel handles it.

import { buildMessage, hideSnapshot, morphChildren, scrollIntoPane } from "../display/widgets/dom.js";
import { attachFinders, closeFinder } from "./finder.js";
import { isolateKeyboard } from "../display/widgets/keyboard.js";
import { attachMap } from "./map.js";

/** Return the message for a click on `target`, or null. */
function getClickMessage(target) {
  const element = target.closest("[data-send]");
  if (!element || element.matches("form, input, textarea, [aria-disabled=true]")) return null;
  if (!element.matches(".tn-page")) return buildMessage(element);
  const word = target.closest("[data-term]");
  if (!word) return null;
  const { row } = word.closest("[data-row]").dataset;
  return buildMessage(element, word.dataset.term, Number(row), Number(word.dataset.start));
}

function render({ model, el }) {
  const resolvers = new Map();
  const viewId = Math.random().toString(36).slice(2);
  let messageCount = 0;
  let pendingCount = 0;
  let pressedMessage = null;
  let editorText = "";

  /** Send an action. For a popup request, which changes no state, resolve to the reply's HTML. */
  async function sendMessage([action, ...values], isPopupRequest = false) {
    const id = `${viewId}-${messageCount++}`;
    const reply = new Promise((resolve) => resolvers.set(id, resolve));
    model.send({ id, action, values });
    if (isPopupRequest) return reply;
    el.setAttribute("aria-busy", ++pendingCount > 0);
    await reply;
    el.setAttribute("aria-busy", --pendingCount > 0);
    syncInputs();
  }

  function handleReply({ id, html }) {
    resolvers.get(id)?.(html);
    resolvers.delete(id);
  }

  /** Once no action is pending, reset each input to the value that the kernel applied. */
  function syncInputs() {
    if (pendingCount) return;
    for (const input of el.querySelectorAll("textarea, .tn-page-input:not([data-typing])")) {
      const applied = input.matches("textarea") ? editorText : input.defaultValue;
      if (input.value !== applied) input.value = applied;
    }
  }

  const drawMap = attachMap(model, el, sendMessage);
  attachFinders(el, sendMessage);
  const getSelectedElements = () =>
    el.querySelectorAll(".tn-current, [role=option][aria-selected=true]");

  function updateHtml() {
    const template = document.createElement("template");
    template.innerHTML = model.get("html");
    editorText = template.content.querySelector("textarea")?.value;
    const [before, hadFocus] = [
      new Set(getSelectedElements()),
      el.contains(document.activeElement),
    ];
    const typing = el.querySelector("[data-typing]");
    const label = document.activeElement?.closest("[aria-label]")?.getAttribute("aria-label");
    morphChildren(el, template.content);
    typing?.toggleAttribute("data-typing", true);
    for (const element of getSelectedElements()) if (!before.has(element)) scrollIntoPane(element);
    if (hadFocus && !el.contains(document.activeElement)) {
      // The focused element was removed; keep the next key from reaching the notebook.
      const successor = el.querySelector(`[aria-label="${CSS.escape(label)}"]`);
      const target = successor?.matches("input, select, button")
        ? successor
        : successor?.querySelector('[tabindex="0"]');
      (target ?? el).focus({ preventScroll: true });
    }
    syncInputs();
    drawMap();
  }

  function activateElement(target, message) {
    if (!message) return;
    sendMessage(message);
    const finder = target.closest(".tn-finder");
    if (finder) closeFinder(finder);
  }

  // The panes can be redrawn between the press and the release.
  el.addEventListener("pointerdown", ({ target }) => (pressedMessage = getClickMessage(target)));
  el.addEventListener("click", ({ target, detail }) => {
    // The second click of a double click would hit whatever the first one displayed.
    if (detail > 1 && !target.closest(".tn-pager")) return;
    if (detail && target.closest(".tn-page") && !getSelection().isCollapsed) return;
    activateElement(target, detail ? pressedMessage : getClickMessage(target));
  });
  el.addEventListener("submit", (event) => {
    event.preventDefault();
    sendMessage(buildMessage(event.target, ...new FormData(event.target).values()));
  });
  el.addEventListener("input", ({ target }) => {
    if (target.matches("textarea")) sendMessage(buildMessage(target, target.value));
    if (target.matches(".tn-page-input")) target.toggleAttribute("data-typing", true);
  });
  el.addEventListener("change", ({ target }) => {
    if (!target.matches(".tn-page-input")) return;
    target.removeAttribute("data-typing");
    sendMessage(buildMessage(target, target.value));
  });
  el.addEventListener("keydown", (event) => {
    const row = event.target.closest("[role=option]");
    if (!row || event.ctrlKey || event.metaKey || event.altKey) return;
    const list = row.closest("[role=listbox]");
    const rows = [...list.querySelectorAll("[role=option]")];
    const index = rows.indexOf(row);
    const moves = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: rows.length - 1 };
    const next = rows[moves[event.key]];
    if (event.key === "Enter" || event.key === " ") activateElement(row, getClickMessage(row));
    else if (!(event.key in moves)) return;
    event.preventDefault();
    next?.focus();
    if (next && list.hasAttribute("data-follow")) activateElement(next, getClickMessage(next));
  });

  /** A text box reports only changes, but Enter on unchanged text must apply it too. */
  function submitText({ key, target, isComposing }) {
    if (key !== "Enter" || isComposing || !target.matches(".widget-text input")) return;
    sendMessage(["submit_text", target.labels[0].textContent, target.value]);
  }

  // The first callback runs once `el` is attached, when its ancestors are available.
  const controller = new AbortController();
  let root = null;
  const observer = new ResizeObserver(() => {
    if (!root && (root = el.closest(".tn-explorer"))) {
      isolateKeyboard(root, controller.signal);
      root.addEventListener("keydown", submitText, { capture: true, signal: controller.signal });
    }
    for (const element of getSelectedElements()) scrollIntoPane(element);
    drawMap();
  });

  el.tabIndex = -1;
  el.classList.add("tn-screen");
  hideSnapshot(model.get("snapshot_id"));
  updateHtml();
  observer.observe(el);
  model.on("change:html", updateHtml);
  model.on("msg:custom", handleReply);
  return () => {
    controller.abort();
    observer.disconnect();
    model.off("change:html", updateHtml);
    model.off("msg:custom", handleReply);
  };
}

export default { render };
