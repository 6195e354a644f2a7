// "Find a term" and "Find a document": text inputs whose matches come from the kernel.

import { buildMessage } from "../display/widgets/dom.js";

const findMenu = (input) => input.parentElement.querySelector(".tn-menu");

export function closeFinder(finder) {
  const input = finder.querySelector("input");
  input.value = "";
  findMenu(input).replaceChildren();
  input.focus({ preventScroll: true });
}

/** Attach the finders' listeners to `el`. Enter sends the text, so it never awaits the matches. */
export function attachFinders(el, sendMessage) {
  /** For each input whose matches are outdated: how often ArrowDown has been pressed since. */
  const pendingMoves = new WeakMap();
  el.addEventListener("input", async ({ target: input }) => {
    if (!input.dataset.suggest) return;
    const text = input.value;
    pendingMoves.set(input, 0);
    const html = text.trim() ? await sendMessage([input.dataset.suggest, text], true) : "";
    if (input.value !== text || !pendingMoves.has(input)) return;
    findMenu(input).innerHTML = html;
    const options = [...findMenu(input).querySelectorAll("[role=option]")];
    if (document.activeElement === input) options.slice(0, pendingMoves.get(input)).at(-1)?.focus();
    pendingMoves.delete(input);
  });
  el.addEventListener("keydown", (event) => {
    const finder = event.target.closest(".tn-finder");
    if (!finder || event.isComposing) return;
    const input = finder.querySelector("input");
    if (event.key === "Escape") closeFinder(finder);
    if (event.target !== input) return;
    if (event.key === "ArrowDown") {
      event.preventDefault();
      if (pendingMoves.has(input)) pendingMoves.set(input, pendingMoves.get(input) + 1);
      else finder.querySelector("[role=option]")?.focus();
    } else if (event.key === "Enter" && input.value.trim()) {
      sendMessage(buildMessage(input, input.value));
      closeFinder(finder);
    }
  });
  // Safari does not focus a clicked option, and the menu closes when the focus leaves.
  el.addEventListener(
    "mousedown",
    (event) => event.target.closest(".tn-menu") && event.preventDefault(),
  );
}
