// The frame of a view that follows the slider: a title, a picture made of cells, a caption and a key.
import { fill, h, set } from "./dom.js";
import { duration } from "./format.js";

const STEPS = new Map([
  ["ArrowRight", 1],
  ["ArrowDown", 1],
  ["ArrowLeft", -1],
  ["ArrowUp", -1],
]);

/**
 * The picture is one stop for the Tab key, and arrow keys go through its cells. The caption gives the title of the cell
 * that is pointed at, and otherwise the words that were last passed to `say`.
 * @param {HTMLElement} root
 * @param {{title: string, about: string, key: [HTMLElement, string][], grain: number}} words
 */
export function panel(root, { title, about, key, grain }) {
  const picture = set(h("div.picture"), { tabindex: "0", role: "group", "aria-label": `${title}; arrow keys explore` });
  const caption = h("p.caption");
  let overview = "";
  /** @type {Element | null} */
  let chosen = null;
  /** @param {Element | null} cell */
  const choose = (cell) => {
    chosen?.classList.remove("chosen");
    chosen = cell?.isConnected ? cell : null;
    chosen?.classList.add("chosen");
    caption.textContent = chosen?.getAttribute("title") ?? overview;
  };

  picture.addEventListener("pointerover", ({ target }) => choose(/** @type {Element} */ (target).closest(".cell")));
  picture.addEventListener("pointerleave", ({ pointerType }) => pointerType === "touch" || choose(null));
  picture.addEventListener("focus", () => set(caption, { "aria-live": "polite" }));
  picture.addEventListener("blur", () => {
    caption.removeAttribute("aria-live");
    choose(null);
  });
  picture.addEventListener("keydown", (event) => {
    const step = STEPS.get(event.key);
    if (!step) return;
    event.preventDefault();
    const cells = [...picture.querySelectorAll(".cell")];
    choose(cells.at(chosen ? (cells.indexOf(chosen) + step) % cells.length : 0) ?? null);
    chosen?.scrollIntoView({ block: "nearest" });
  });

  const coarse = grain > 1000 && ` There was too much to keep, so this is exact only every ${duration(grain)}.`;
  fill(
    root,
    h(
      "p.heading",
      set(h("strong", title), { role: "heading", "aria-level": "3" }),
      h("span.quiet", ` ${about}`, coarse),
    ),
    picture,
    caption,
    h(
      "p.legend",
      key.map(([sample, meaning]) => h("span", sample, ` ${meaning}`)),
    ),
  );
  /** @param {string} words */
  const say = (words) => {
    overview = words;
    choose(chosen);
  };
  return { picture, say };
}
