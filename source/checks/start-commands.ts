import { parse } from 'jsonc-parser';
import { z } from 'zod';
import type { ProjectFolder } from './project-folder.ts';

const NAMES = ['start', 'dev', 'serve', 'preview', 'run'];

const manifest = z.object({
  scripts: z.record(z.string(), z.string()).catch({}),
  bin: z.union([z.string(), z.record(z.string(), z.string())]).catch({}),
});

const BY_FILE = {
  'manage.py': 'python manage.py runserver',
  'src/main.rs': 'cargo run',
  'main.go': 'go run .',
  'bin/rails': 'bin/rails server',
};

/** How the project's own files say that it is started. These are shown to a model, and never run. */
export function startCommands(folder: ProjectFolder): string[] {
  const targets = NAMES.filter((name) => new RegExp(`^${name}:`, 'm').test(folder.read('Makefile')));
  return [
    ...fromManifest(folder.read('package.json')),
    ...targets.map((name) => `\`make ${name}\``),
    ...[...folder.read('Procfile').matchAll(/^web: *(.+)$/gm)].map(([, run]) => `\`${run}\`, in Procfile`),
    ...Object.entries(BY_FILE).flatMap(([file, run]) => (folder.exists(file) ? [`\`${run}\``] : [])),
  ];
}

function fromManifest(text: string): string[] {
  const { scripts = {}, bin = {} } = manifest.safeParse(parse(text)).data ?? {};
  return [
    ...NAMES.flatMap((name) => (scripts[name] ? [`The script "${name}" in package.json: \`${scripts[name]}\``] : [])),
    ...(typeof bin === 'string' ? [bin] : Object.values(bin)).map((file) => `The command in \`${file}\``),
  ];
}
