import type { Config } from '../host.js';

/** What the panel keeps across page loads in one tab, for one person. */
export interface Memory {
  open?: boolean;
  draft?: string;
  /** Words on their way to the server. */
  sending?: string;
}

/** Merges a change, and returns the whole. Where storage is denied, nothing is kept. */
export function remember({ api, tenant, viewer }: Config, change?: Memory): Memory {
  try {
    const key = JSON.stringify(['pageact', api, tenant, viewer]);
    const memory = { ...(JSON.parse(sessionStorage.getItem(key) ?? '{}') as Memory), ...change };
    if (change) sessionStorage.setItem(key, JSON.stringify(memory));
    return memory;
  } catch {
    return {};
  }
}
