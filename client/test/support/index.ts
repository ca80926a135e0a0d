import { describe } from 'vitest';
import { executablePath } from './browser.js';

export { closePages, launchChromium, watchProblems } from './browser.js';
export { repository, startServer, type Server } from './server.js';

/** A suite that needs Chromium. Without one it is skipped, or fails under CI=true. */
export function describeInChromium(name: string, suite: () => void): void {
  if (executablePath || process.env.CI === 'true') {
    describe(name, suite);
  } else {
    console.warn(`Skipped "${name}": Chromium is not on PATH, and $CHROMIUM is not set.`);
    describe.skip(name, suite);
  }
}
