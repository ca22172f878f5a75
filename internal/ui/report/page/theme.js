// The page follows the system's theme until the reader picks the other one.

/** @param {HTMLElement} toggle */
export function startTheme(toggle) {
  const key = "tm-report-theme";
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const systemTheme = () => (system.matches ? "dark" : "light");
  let chosen = withStorage((storage) => storage.getItem(key));
  const apply = () => {
    root.dataset.theme = chosen ?? systemTheme();
    toggle.textContent = root.dataset.theme === "dark" ? "Light theme" : "Dark theme";
  };
  toggle.addEventListener("click", () => {
    const other = root.dataset.theme === "dark" ? "light" : "dark";
    chosen = other === systemTheme() ? null : other;
    withStorage((storage) => (chosen ? storage.setItem(key, chosen) : storage.removeItem(key)));
    apply();
  });
  system.addEventListener("change", apply);
  apply();
}

/** A browser may deny a local file its storage; the choice then lasts until the page is closed.
 * @template T
 * @param {(storage: Storage) => T} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}
