import type { Card, CardAnswer, Host } from '../host.js';

/** Shows a card outside the chat. An aborted signal takes it away, as declined. */
export function confirmCard(_host: Host, card: Card, signal?: AbortSignal): Promise<CardAnswer> {
  return Promise.resolve({ approved: !signal?.aborted && window.confirm(card.title) });
}
