import type { Requester } from '../host.js';

export interface Feed {
  /** Polls now, if manners allow, and gives the touches to the caller alone. It waits a second at most. */
  catchUp: () => Promise<string[]>;
  stop: () => void;
}

interface Changes {
  counters?: Record<string, number>;
  touches?: string[];
}

const shortestGap = 1000;
const idleAfter = 600_000;
const longestPoll = 30_000;
// Signed out, refused, the feed is off, another tenant, an expired session.
const final = [401, 403, 404, 409, 419];

/** Polls `/changes` while the page is visible and in use, so an idle tab keeps no session alive. */
export function pollFeed(request: Requester, interval: number | undefined, onTouches: (touches: string[]) => void): Feed {
  const stopped = new AbortController();
  let since: Changes['counters'];
  let timer: ReturnType<typeof setTimeout> | undefined;
  let polling = false;
  let paused = false;
  let lastPoll = -Infinity;
  let lastInput = Date.now();

  function schedule(gap: number): void {
    clearTimeout(timer);
    if (!stopped.signal.aborted) timer = setTimeout(tick, lastPoll + Math.max(gap, shortestGap) - Date.now());
  }

  function tick(): void {
    paused = document.hidden || Date.now() - lastInput > idleAfter;
    if (!paused) void poll().then(report);
  }

  function report(touches: string[]): void {
    if (touches.length && !stopped.signal.aborted) onTouches(touches);
  }

  async function poll(): Promise<string[]> {
    if (polling || stopped.signal.aborted) return [];
    polling = true;
    lastPoll = Date.now();
    try {
      const response = await request('/changes', { json: { since }, signal: AbortSignal.timeout(longestPoll) });
      if (final.includes(response.status)) stop();
      if (!response.ok) return [];
      const changes = (await response.json()) as Changes;
      since = changes.counters ?? {};
      return changes.touches ?? [];
    } catch {
      return []; // The next poll covers this one's time too.
    } finally {
      polling = false;
      schedule(interval ?? 15_000);
    }
  }

  function wake(event: Event): void {
    if (document.hidden) return;
    lastInput = Date.now();
    if (!paused && event.type !== 'visibilitychange') return;
    paused = false;
    schedule(0);
  }

  function stop(): void {
    stopped.abort();
    clearTimeout(timer);
  }

  if (typeof document === 'undefined') {
    stop(); // Server rendering.
  } else {
    for (const type of ['pointerdown', 'pointermove', 'keydown', 'visibilitychange']) {
      document.addEventListener(type, wake, { capture: true, passive: true, signal: stopped.signal });
    }
    // Also in a tab that opens hidden: the first counters must be as old as the page.
    void poll();
  }

  return {
    stop,
    catchUp: () =>
      new Promise((resolve) => {
        if (Date.now() - lastPoll < shortestGap) return resolve([]);
        let deliver: (touches: string[]) => void = resolve;
        const patience = setTimeout(() => {
          deliver = report;
          resolve([]);
        }, shortestGap);
        void poll().then((touches) => {
          clearTimeout(patience);
          deliver(touches);
        });
      }),
  };
}
