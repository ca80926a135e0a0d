// Plays a server action's call in its form on the page, for the person to see. The form is not submitted.
import { undoable } from './controls.js';
import { cursor, markActive } from './cursor.js';
import { changedEditors, isControl } from './editors.js';
import { contentsFor, elementsOf, submitterOf } from './form-fields.js';
import { markedControl, obstacle } from './targets.js';

/** Resolves, once the cursor has pressed the button, to a function that puts the form back as it was. */
export async function playInForm(name: string, input: Record<string, unknown>, gated: boolean): Promise<() => void> {
  const form = [...document.querySelectorAll<HTMLFormElement>(`form[data-toolname="${CSS.escape(name)}"]`)].find(
    (candidate) => isForRecord(candidate, input) && !obstacle(submitterOf(candidate) ?? candidate) && !changedEditors(candidate).length,
  );
  if (!form) {
    const control = markedControl(name);
    if (control && !gated) await cursor.press(control);
    return cursor.hide;
  }

  const contents = contentsFor(form, input);
  const filled = undoable(contents);
  const unmark = markActive(form);
  const undisturbed = await cursor.fill(contents);
  const undo = undisturbed ? filled() : undefined;
  await cursor.press(submitterOf(form) ?? form);
  if (gated) cursor.hide();
  return () => {
    undo?.();
    unmark();
    cursor.hide();
  };
}

/** A row's form has its record in hidden fields. */
function isForRecord(form: HTMLFormElement, input: Record<string, unknown>): boolean {
  return elementsOf(form)
    .filter(isControl)
    .every(({ type, name, value }) => type !== 'hidden' || !Object.hasOwn(input, name) || String(input[name]) === value);
}
