// Keeps keystrokes in a widget from reaching the notebook, where "d d" would delete the cell.

const KEY_CODE_S = 83;

/** Stop every key except Ctrl+S at `root`. Aborting `signal` removes the listener on `window`. */
export function isolateKeyboard(root, signal) {
  // A click on a descendant that is not focusable would otherwise focus the cell.
  root.tabIndex = -1;
  root.addEventListener("keydown", stopPropagation);
  root.addEventListener("keydown", forwardSaveShortcut, { capture: true });
  // The page has one undo history, so undoing past the widget's own edits would edit a cell.
  const blockForeignUndo = (event) => {
    if (!event.inputType.startsWith("history")) return;
    if (!root.contains(document.activeElement) || root.contains(event.target)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  window.addEventListener("beforeinput", blockForeignUndo, { capture: true, signal });
}

function stopPropagation(event) {
  event.stopPropagation();
}

/** Dispatch Ctrl+S to the notebook before ipywidgets' text boxes or `stopPropagation` stop it. */
function forwardSaveShortcut(event) {
  // JupyterLab matches shortcuts by `keyCode`, regardless of the keyboard layout.
  if (!(event.ctrlKey || event.metaKey) || event.keyCode !== KEY_CODE_S) return;
  event.preventDefault();
  event.currentTarget.parentElement.dispatchEvent(new KeyboardEvent("keydown", event));
}
