// The keyboard.

/**
 * @typedef {{move(by: number): void, nextFailure(by: number): void, clearFilter(): void, leaveFilter(): void}} Actions
 */

/**
 * @param {HTMLInputElement} filter
 * @param {Actions} actions
 */
export function startKeys(filter, actions) {
  /** @type {Record<string, () => void>} */
  const vertical = { ArrowUp: () => actions.move(-1), ArrowDown: () => actions.move(1) };
  /** @type {Record<string, () => void>} */
  const inFilter = { ...vertical, Enter: actions.leaveFilter, Escape: actions.clearFilter };
  /** @type {Record<string, () => void>} */
  const inPane = {
    ArrowLeft: vertical.ArrowUp,
    ArrowRight: vertical.ArrowDown,
    k: vertical.ArrowUp,
    j: vertical.ArrowDown,
    f: () => actions.nextFailure(1),
    F: () => actions.nextFailure(-1),
    "/": () => filter.focus(),
    Escape: actions.clearFilter,
  };
  const elsewhere = { ...inPane, ...vertical, Home: () => actions.move(-Infinity), End: () => actions.move(Infinity) };

  document.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.isComposing) return;
    const focused = document.activeElement;
    // In a pane that has the focus and more to show, up and down scroll it.
    const scrolls = focused?.matches("#detail, #chart") && focused.scrollHeight > focused.clientHeight;
    /** @type {Record<string, () => void>} */
    const keys = focused === filter ? inFilter : scrolls ? inPane : elsewhere;
    if (!Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
}
