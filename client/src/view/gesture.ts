import { button } from './dom.js';

/** Longer than the gap in a double click. */
const pause = 600;
let quietUntil = 0;

/** Says that a card just left the screen, so that a click meant for it does not answer the next. */
export function cardLeft(): void {
  quietUntil = performance.now() + pause;
}

/** A button that answers a card. With `real`, only the person's own click or key press works it. */
export function answerButton(part: string, label: string, onAnswer: () => void, real = false): HTMLButtonElement {
  let armed = performance.now() >= quietUntil;
  const element = button(
    part,
    (event) => {
      if (!armed || event.detail > 1) return;
      if (real && !(event.isTrusted && navigator.userActivation.isActive)) return;
      cardLeft();
      onAnswer();
    },
    label,
  );
  if (!armed) {
    element.ariaDisabled = 'true';
    setTimeout(() => {
      armed = true;
      element.ariaDisabled = null;
    }, quietUntil - performance.now());
  }
  return element;
}
