import { isToggle, type Control } from './editors.js';

/** What a control holds: its text, whether it is checked, or its chosen options. */
export type Content = string | boolean | string[];

export function contentOf(control: Control): Content {
  if (control instanceof HTMLSelectElement) return [...control.selectedOptions].map((option) => option.value);
  return isToggle(control) ? control.checked : control.value;
}

export function setContent(control: Control, content: Content): void {
  if (holds(control, content)) return;
  if (Array.isArray(content)) {
    for (const option of (control as HTMLSelectElement).options) option.selected = content.includes(option.value);
  } else if (control.type !== 'file') {
    // React watches the element's own setter, and would take this for its own write.
    Reflect.set(Object.getPrototypeOf(control) as object, isToggle(control) ? 'checked' : 'value', content, control);
  }
}

/**
 * Notes what controls hold before they are filled. Call the result once they are: it gives
 * the undo, which leaves alone any control that the person has changed since.
 */
export function undoable(contents: [Control, Content][], notify?: (control: Control) => void): () => () => void {
  const read = () => contents.map(([control]) => contentOf(control));
  const before = read();
  return () => {
    const filled = read();
    return () =>
      contents.forEach(([control], i) => {
        if (!holds(control, filled[i]!)) return;
        setContent(control, before[i]!);
        notify?.(control);
      });
  };
}

function holds(control: Control, content: Content): boolean {
  return JSON.stringify(contentOf(control)) === JSON.stringify(content);
}
