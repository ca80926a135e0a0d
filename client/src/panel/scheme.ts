/** Makes `element` light or dark as the page is, which need not be as the system is, until `signal` aborts. */
export function matchPage(element: HTMLElement, signal: AbortSignal): void {
  const look = () => {
    // However the page wrote its text colour, a mix in Lab reads back with its lightness first.
    const { color } = getComputedStyle(document.body);
    element.style.color = `color-mix(in lab, ${color}, ${color})`;
    const lightness = parseFloat(getComputedStyle(element).color.slice('lab('.length));
    element.style.setProperty('--_scheme', lightness > 55 ? 'dark' : 'light');
  };
  const switches = new MutationObserver(look);
  for (const root of [document.documentElement, document.body]) switches.observe(root, { attributes: true, childList: root !== document.body });
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', look, { signal });
  signal.addEventListener('abort', () => switches.disconnect());
  look();
}
