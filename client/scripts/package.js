// Builds the npm package into dist.
import { execFileSync } from 'node:child_process';
import { copyFile, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import process from 'node:process';

process.chdir(join(import.meta.dirname, '..'));
await rm('dist', { recursive: true, force: true });
execFileSync(process.execPath, ['node_modules/typescript/bin/tsc', '-p', 'tsconfig.package.json'], { stdio: 'inherit' });

// The source imports its styles as text, which a user's bundler would not.
await writeFile('dist/view/styles.js', `export default ${JSON.stringify(await readFile('src/view/view.css', 'utf8'))};\n`);
const provider = 'dist/react/provider.js';
await writeFile(provider, (await readFile(provider, 'utf8')).replace('/view.css', '/styles.js'));
await copyFile('../LICENSE', 'dist/LICENSE');
