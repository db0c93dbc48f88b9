// Builds elements. Text only ever becomes a text node, so nobody's text is read as markup.

export const byId = (id) => document.getElementById(id);

/** Attributes and children that are false, null or undefined are left out. */
export function h(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const isGiven = (value) => value !== false && value !== null && value !== undefined;

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) {
      element[name] = value;
    } else if (isGiven(value)) {
      element.setAttribute(name, value === true ? "" : value);
    }
  }
  element.append(...children.flat(Infinity).filter(isGiven));
  return element;
}

/**
 * Gives `parent` these children, by changing only what differs, so that focus, selection and
 * scrolling outlast a refresh. Elements with a `data-key` are matched by it, and others in order.
 */
export function render(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, h("div", {}, children));
  if (focused.isConnected && focused !== document.activeElement) {
    focused.focus({ preventScroll: true });
  }
}

const identityOf = (node) => `${node.nodeName} ${node.dataset?.key ?? ""}`;

function patchChildren(parent, model) {
  const spare = Map.groupBy(parent.childNodes, identityOf);
  const nodes = [...model.childNodes].map((wanted) => {
    const old = spare.get(identityOf(wanted))?.shift();
    return old ? patch(old, wanted) : wanted;
  });
  [...spare.values()].flat().forEach((node) => node.remove());
  nodes.forEach((node, index) => {
    if (parent.childNodes[index] !== node) {
      parent.insertBefore(node, parent.childNodes[index] ?? null);
    }
  });
}

function patch(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return node;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  node.onclick = model.onclick;
  patchChildren(node, model);
  return node;
}
