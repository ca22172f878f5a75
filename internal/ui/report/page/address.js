// The view as the address holds it, such as #step-12?filter=file:a.go&failed.

/**
 * What is shown is "step-N", "turn-N", "session", or "" for the page's own choice.
 * @typedef {{shown: string, text: string, onlyFailed: boolean, onlyChanges: boolean}} View
 */

/** @returns {View} */
export function readAddress() {
  const [, shown, query] = /^#?([^?]*)\??(.*)$/s.exec(location.hash) ?? [];
  const options = new URLSearchParams(query);
  return { shown, text: options.get("filter") ?? "", onlyFailed: options.has("failed"), onlyChanges: options.has("changes") };
}

/**
 * @param {View} view
 * @param {"pushState" | "replaceState"} how whether Back returns to the view before
 */
export function writeAddress({ shown, text, onlyFailed, onlyChanges }, how) {
  const query = [text && new URLSearchParams({ filter: text }), onlyFailed && "failed", onlyChanges && "changes"].filter(Boolean).join("&");
  const address = `#${shown}${query && `?${query}`}`;
  try {
    if (address !== location.hash) history[how](null, "", address);
  } catch {
    // Some browsers refuse when a held key repeats too quickly. The next change sets it.
  }
}
