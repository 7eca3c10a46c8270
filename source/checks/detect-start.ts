// Finds the command that serves a web app on $PORT. A project that is not clearly one gets none.

import { openProject, type ProjectFolder } from './project-folder.ts';
import { managerOf, parseManifest } from './toolchains/node.ts';

/** A development server comes first, since it needs no build. */
const SCRIPTS = ['dev', 'start', 'serve'];
const NEEDS_PORT_FLAG = /^(vite( dev| serve)?|astro dev|ng serve|webpack serve|vue-cli-service serve)( -.*)?$/;
const READS_PORT = /^(next (dev|start)|nux[ti] dev|react-scripts start|remix-serve|nest start)\b/;
const NAMES_OWN_PORT = /\bPORT=|(--port|-p)[ =]\d/;
const SERVER_PACKAGES = ['express', 'fastify', 'koa', 'hono', '@hapi/hapi'];
const RUNS_ONE_FILE = /^(?:node|nodemon|tsx|ts-node|bun)\b[^&|;]*?([\w./-]+\.[cm]?[jt]s)$/;

const BY_FILE = { 'manage.py': 'python3 manage.py runserver $PORT', 'bin/rails': 'bin/rails server -p $PORT' };

export function detectStart(root: string): string | null {
  const { folder } = openProject(root);
  const [, byFile] = Object.entries(BY_FILE).find(([file]) => folder.exists(file)) ?? [];
  return byFile ?? fromScripts(folder) ?? /^web: *(.+)$/m.exec(folder.read('Procfile'))?.[1] ?? null;
}

function fromScripts(folder: ProjectFolder): string | null {
  const { scripts, dependencies } = folder.parsed('package.json', parseManifest);
  const servesFile = (script: string) => {
    const [, file] = RUNS_ONE_FILE.exec(script) ?? [];
    if (file === undefined) return false;
    return /\bPORT\b/.test(folder.read(file)) || SERVER_PACKAGES.some((name) => name in dependencies);
  };
  for (const name of SCRIPTS) {
    const script = scripts[name]?.trim() ?? '';
    const takesFlag = NEEDS_PORT_FLAG.test(script) && !/[&|;]/.test(script);
    if (NAMES_OWN_PORT.test(script) || !(takesFlag || READS_PORT.test(script) || servesFile(script))) continue;
    const manager = managerOf(folder);
    if (takesFlag) return `${manager} run ${name}${manager === 'npm' ? ' --' : ''} --port $PORT`;
    return `${name !== 'dev' && scripts.build ? `${manager} run build && ` : ''}${manager} run ${name}`;
  }
  return null;
}
