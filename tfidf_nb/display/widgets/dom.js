// DOM helpers for a widget that displays HTML rendered by the kernel.

/** Return the message in an element's `data-send`, followed by `extraValues`. */
export const buildMessage = (element, ...extraValues) => [
  ...JSON.parse(element.dataset.send),
  ...extraValues,
];

/** Update `target`'s children to match `source`'s in place, preserving focus and scroll offsets. */
export function morphChildren(target, source) {
  const nodes = [...source.childNodes];
  nodes.forEach((node, index) => {
    const current = target.childNodes[index];
    if (!current) target.append(node);
    else if (current.nodeName !== node.nodeName || current.dataset?.key !== node.dataset?.key) {
      current.replaceWith(node);
    } else if (current.nodeType !== Node.ELEMENT_NODE) current.nodeValue = node.nodeValue;
    else if (!current.hasAttribute("data-keep") && !current.isEqualNode(node)) {
      for (const { name } of Array.from(current.attributes)) {
        if (!node.hasAttribute(name)) current.removeAttribute(name);
      }
      for (const { name, value } of node.attributes) current.setAttribute(name, value);
      morphChildren(current, node);
    }
  });
  while (target.childNodes.length > nodes.length) target.lastChild.remove();
}

/** Scroll the pane that contains `element`, but not the notebook, until `element` is visible. */
export function scrollIntoPane(element) {
  const pane = element.closest(".tn-scroll");
  if (!pane) return;
  const inner = element.getBoundingClientRect();
  const outer = pane.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    pane.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  }
}

/** Hide the static snapshot, which is a separate output so that it displays without JavaScript. */
export function hideSnapshot(id) {
  const style = document.createElement("style");
  style.textContent = `.tn-widget.tn-snapshot[data-snapshot="${id}"] { display: none !important; }`;
  document.head.append(style);
}
