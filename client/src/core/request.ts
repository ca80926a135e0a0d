import type { Requester } from '../host.js';

/** Where the assistant is, and what every request to it carries. */
export interface Connection {
  /** The assistant's mount point. The default is `/assistant`. */
  api?: string;
  /** The tenant that the page was rendered for. */
  tenant?: string;
  /** The tag's key for the person that the page was rendered for. The server refuses anyone else. */
  viewer?: string;
  /** The host's CSRF headers. They go to the page's own origin only. */
  headers?: Record<string, string> | (() => Record<string, string>);
}

export function createRequest(connection: Connection): Requester {
  return async (path, { json, body = JSON.stringify(json), method = body ? 'POST' : 'GET', headers, signal } = {}) => {
    const { api = '/assistant', tenant, viewer, headers: own } = connection;
    const url = new URL(api.replace(/\/$/, '') + path, location.href);
    if (tenant) url.searchParams.set('tenant', tenant);
    const response = await fetch(url, {
      method,
      body,
      signal,
      // Following a redirect would carry the CSRF headers elsewhere, and end on a sign-in page.
      redirect: 'manual',
      headers: {
        Accept: 'application/json, text/event-stream',
        'Content-Type': 'application/json',
        'Pageact-Time-Zone': Intl.DateTimeFormat().resolvedOptions().timeZone,
        ...(viewer && { 'Pageact-Viewer': viewer }),
        ...(url.origin === location.origin && (typeof own === 'function' ? own() : own)),
        ...headers,
      },
    });
    return response.type === 'opaqueredirect' ? new Response('{}', { status: 401 }) : response;
  };
}
