// Builds elements. Strings only ever become text nodes and attribute values, so nothing from a run can be markup.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @param {string} selector A tag and its classes: "li.fault.lifted".
 * @param {...(Child | Child[])} children
 */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.className = classes.join(" ").trim();
  return fill(element, ...children);
}

/**
 * Replaces what `element` holds.
 * @param {HTMLElement} element
 * @param {...(Child | Child[])} children
 */
export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat()) if (child) element.append(child);
  return element;
}

/**
 * @param {HTMLElement} element
 * @param {Record<string, string>} attributes
 */
export function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return element;
}

/**
 * Gives the style sheet numbers to lay `element` out by: `{from: 0.5}` sets --from.
 * @param {HTMLElement} element
 * @param {Record<string, number>} numbers
 */
export function place(element, numbers) {
  for (const [name, value] of Object.entries(numbers)) element.style.setProperty(`--${name}`, String(value));
  return element;
}

/**
 * @param {string} classes As in a selector: ".link".
 * @param {() => void} action
 * @param {...(Child | Child[])} children
 */
export function button(classes, action, ...children) {
  const element = h(`button${classes}`, ...children);
  element.addEventListener("click", action);
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * A section that is made only when it is first opened.
 * @param {Child | Child[]} summary
 * @param {() => Child | Child[]} make
 */
export function disclosure(summary, make) {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", () => details.append(h("div", make())), { once: true });
  return details;
}

/**
 * A button that gives way to the elements that it stands for.
 * @param {string} tag Of the element round the button, which should be theirs.
 * @param {string} label
 * @param {() => HTMLElement[]} make
 */
export function more(tag, label, make) {
  const holder = h(`${tag}.more`);
  const expand = () => {
    const elements = make();
    holder.replaceWith(...elements);
    set(elements[0], { tabindex: "-1" }).focus({ preventScroll: true });
  };
  const opener = button(".link", expand, label);
  return fill(holder, tag === "tr" ? set(h("td", opener), { colspan: "99" }) : opener);
}

/**
 * A region that scrolls, by keyboard too.
 * @param {string} selector
 * @param {string} label
 * @param {...(Child | Child[])} children
 */
export function scroller(selector, label, ...children) {
  return set(h(`${selector}.scroller`, ...children), { tabindex: "0", role: "group", "aria-label": label });
}
