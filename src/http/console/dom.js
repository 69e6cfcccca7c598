// Making elements. Strings always become text nodes, so no data can become markup.

/** @typedef {Node | string} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], 'innerHTML' | 'outerHTML'>>} properties
 * @param {Child[]} children
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return /** @type {HTMLElementTagNameMap[Tag]} */ (made);
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) {
    made.setAttribute(name, String(value));
  }
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) {
    throw new Error(`the page has no ${kind.name} #${id}`);
  }
  return found;
}

/**
 * Fills `holder` with a button for each of `actions`, and does the chosen one.
 * @param {HTMLElement} holder
 * @param {Record<string, () => void>} actions
 * @param {string} chosen
 */
export function showTabs(holder, actions, chosen) {
  const buttons = Object.keys(actions).map((name) => element('button', { onclick: () => choose(name) }, name));
  const choose = (/** @type {string} */ name) => {
    buttons.forEach((button) => button.setAttribute('aria-pressed', String(button.textContent === name)));
    actions[name]();
  };
  holder.replaceChildren(...buttons);
  choose(chosen);
}

/** @param {Child[]} children */
export const note = (...children) => element('div', { className: 'note' }, ...children);

/** `1.2M`. */
export const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format;

/**
 * `1,200 rows`.
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;
