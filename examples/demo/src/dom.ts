export function byId<Kind extends HTMLElement = HTMLElement>(id: string): Kind {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no element #${id}.`);
  return found as Kind;
}

/** Strings become text nodes, so nothing from a file is ever read as markup. */
export function create<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Any narrower, and a plot's margins would overlap.
const NARROWEST_PLOT = 220;

export const plotWidthIn = (holder: HTMLElement) => Math.max(holder.clientWidth, NARROWEST_PLOT);

/** The class that gives a message its colours. */
export type Tone = 'hint' | 'passed' | 'warning' | 'error';

export function showMessage(element: HTMLElement, text: string, tone: Tone): void {
  element.textContent = text;
  element.className = tone;
}

export function saveFile(name: string, type: string, text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type }));
  create('a', { href, download: name }).click();
  // Some browsers start reading well after the click.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
