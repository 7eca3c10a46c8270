// A fresh clone, and npm's own checkout of a git URL, have no devDependencies yet.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --include=dev --ignore-scripts --prefix . --loglevel=error', {
    stdio: ['ignore', 2, 2],
  });
}
