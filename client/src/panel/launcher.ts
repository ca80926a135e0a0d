import type { Host } from '../host.js';

export function mountLauncher(host: Host): void {
  document.body.append(Object.assign(document.createElement('pageact-panel'), { title: host.config.title }));
}
