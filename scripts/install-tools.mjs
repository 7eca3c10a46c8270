// A fresh clone, and npm's own checkout of a git URL, have no devDependencies yet.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/esbuild')) {
  execSync('npm ci --global=false --include=dev --ignore-scripts --prefix . --loglevel=error', {
    // The flag of a global install is handed down, and a project's install refuses it.
    env: { ...process.env, npm_config_allow_scripts: undefined },
    stdio: ['ignore', 2, 2],
  });
}
