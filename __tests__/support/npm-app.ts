// A project with a lock file that the real npm installs with no network, from archives in the project.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { locate } from './scratch.ts';

/**
 * Packs and locks `packages`, each a map of files by its name, and commits them. `manifest` is added to the project's.
 * Returns a function that lists the npm commands run since, each with the lane that it ran in.
 */
export function lockPackages(place, packages, manifest = {}) {
  const dependencies = {};
  for (const [name, files] of Object.entries(packages)) {
    const all = { ...files, 'package.json': { name, version: '1.0.0', ...files['package.json'] } };
    const folder = join(place.base, 'packed', name);
    for (const [file, content] of Object.entries(all)) place.write({ [join(folder, 'package', file)]: content });
    place.write({ [`archives/${name}.tgz`]: execFileSync('tar', ['-cz', 'package'], { cwd: folder }) });
    if (!manifest.optionalDependencies?.[name]) dependencies[name] = `file:archives/${name}.tgz`;
  }
  Object.assign(place.env, { npm_config_offline: 'true', npm_config_audit: 'false' });
  place.write({ 'package.json': { name: 'shop', dependencies, ...manifest } });
  const npm = locate('npm');
  execFileSync(npm, ['install', '--package-lock-only', '--ignore-scripts'], { cwd: place.root, env: place.env });
  place.commit('Lock the packages');

  const [wrapper, log] = [join(place.bin, 'npm'), join(place.base, 'npm.log')];
  rmSync(wrapper);
  place.write({ [wrapper]: `#!/bin/sh\necho "\${PWD##*/}: $*" >> ${log}\nexec ${npm} "$@"\n` });
  chmodSync(wrapper, 0o755);
  return (pattern) => (existsSync(log) ? place.read(log) : '').split('\n').filter((line) => pattern.test(line));
}
