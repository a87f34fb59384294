// Names come from the model, so they enter the page only as text nodes, and never as markup.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const byId = (id) => document.getElementById(id);
const note = (text) => html("p", { class: "note" }, text);

/** Shows the lines that `describe` gives while the pointer is on the node. */
function withTip(node, describe) {
  const tip = byId("tip");
  node.onpointermove = ({ clientX, clientY }) => {
    tip.textContent = describe().filter(Boolean).join("\n");
    tip.hidden = false;
    tip.style.left = `${Math.max(0, Math.min(clientX + 14, innerWidth - 460))}px`;
    tip.style.top = `${Math.min(clientY + 14, innerHeight - tip.offsetHeight)}px`;
  };
  node.onpointerleave = () => (tip.hidden = true);
  return node;
}
