// A table of any length. Only the rows in view exist in the document.

/** As in style/tables.css. The heading is as high as a row. */
const USUAL_ROWS = { rowHeight: 24, headingRows: 1 };

/** @template Item */
export class RowWindow {
  /** @type {Item[]} */
  items = [];
  #body;
  #buildRows;
  #rowHeight;
  #headingRows;
  #shownTop = 0;

  /**
   * @param {HTMLElement} scroller
   * @param {(items: Item[]) => HTMLElement[]} buildRows
   * @param {typeof USUAL_ROWS} [sizes]
   */
  constructor(scroller, buildRows, sizes = USUAL_ROWS) {
    this.#rowHeight = sizes.rowHeight;
    this.#headingRows = sizes.headingRows;
    this.scroller = scroller;
    this.#body = /** @type {HTMLElement} */ (scroller.querySelector("tbody"));
    this.#buildRows = buildRows;
    scroller.addEventListener("scroll", () => {
      if (Math.floor(this.top) !== Math.floor(this.#shownTop)) this.show();
    });
    new ResizeObserver(() => this.show()).observe(scroller);
  }

  /** How many whole rows are in view. */
  get pageSize() {
    return Math.max(
      Math.floor(this.scroller.clientHeight / this.#rowHeight) - this.#headingRows,
      1,
    );
  }

  /** The place of the first row in view; a fraction if that is partly scrolled away. */
  get top() {
    return this.scroller.scrollTop / this.#rowHeight;
  }

  /** @param {number} [top] */
  show(top = this.top) {
    const count = this.pageSize + 2;
    const lastStart = Math.max(this.items.length - count, 0);
    const first = Math.max(Math.min(Math.floor(top), lastStart), 0);
    const hasMoved = top !== this.top;
    this.#shownTop = top;
    this.#body.style.setProperty("--above", `${first * this.#rowHeight}px`);
    this.#body.style.setProperty("--below", `${(lastStart - first) * this.#rowHeight}px`);
    this.#body.replaceChildren(...this.#buildRows(this.items.slice(first, first + count)));
    if (hasMoved) this.scroller.scrollTop = top * this.#rowHeight;
  }

  /**
   * Scrolls a row into view: by a line if it is next to the view, and else to the middle.
   * @param {Item} item
   * @param {number} [top] Where to start from.
   */
  reveal(item, top = this.top) {
    const index = this.items.indexOf(item);
    const nearest = Math.min(index, Math.max(index + 1 - this.pageSize, top));
    const middle = index - Math.floor(this.pageSize / 2);
    this.show(index < 0 ? top : Math.abs(nearest - top) <= 2 ? nearest : middle);
  }

  /**
   * @param {number} from A row's place, or -1.
   * @param {string} key
   * @returns {number | undefined} The place that the key leads to, if it is one that moves.
   */
  placeAfterKey(from, key) {
    const [page, all] = [this.pageSize, this.items.length];
    /** @type {Record<string, number | undefined>} */
    const moves = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: all,
      Home: -all,
    };
    const move = moves[key];
    return move && all > 0 ? Math.max(0, Math.min(from + move, all - 1)) : undefined;
  }
}
