// The bundle's entry, and the only module here with side effects.
import { mountLauncher } from '../panel/launcher.js';
import { readConfig } from './config.js';
import { connectPage } from './connect.js';

const config = readConfig(document);
const before = window.pageact;
const started = !!before && 'action' in before && typeof before.action === 'function';

if (config && !started) {
  const { host, api } = connectPage(config);
  window.pageact = api;
  mountLauncher(host);
  for (const ready of Array.isArray(before) ? before : []) {
    try {
      ready(api);
    } catch (error) {
      reportError(error);
    }
  }
}
