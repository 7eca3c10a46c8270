import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { UsageError } from '../errors.ts';
import { PERSONAS } from '../model/replies.ts';
import { packageFile } from '../package-files.ts';
import { hasSandbox } from '../sandbox/machine.ts';
import { type Project, projectAt } from '../storage/project.ts';
import { createBoard } from '../tasks/edit-board.ts';
import { createProgress } from '../tasks/progress.ts';
import { createScratchRepository } from '../workspace/repository.ts';

export const DEMO_IDEA = 'Show the balance of each account in a plain-text ledger';
export const DEMO_LABEL = 'scripted demo';

export async function createDemo(
  folder: string | undefined,
  watched: boolean,
): Promise<{ project: Project; discard(): void }> {
  const parent = folder ?? mkdtempSync(join(tmpdir(), 'harness-demo-'));
  const root = folder ?? join(parent, 'ledger');
  mkdirSync(root, { recursive: true });
  if (readdirSync(root).length > 0) throw new UsageError(`${root} is not empty. Give --dir a new or empty folder.`);

  // None of the user's own settings may send a turn of the demo to an agent that bills them.
  for (const name of Object.keys(process.env)) if (name.startsWith('HARNESS__')) delete process.env[name];
  process.env.XDG_CONFIG_HOME = join(root, 'no-config');
  const config = {
    providers: {
      scripted: {
        agent: 'command',
        command: [process.execPath, join(import.meta.dirname, 'demo-agent.js'), watched ? 'slow' : 'fast'],
      },
    },
    personas: Object.fromEntries(PERSONAS.map((persona) => [persona, { provider: 'scripted', fallback: [] }])),
    gates: [{ name: 'test', run: 'node --test --test-reporter=spec' }],
    budget: { tokens: '500k' },
    parallel: 2,
    // The demo runs only our own code, so it may do without a sandbox.
    ...(!(await hasSandbox()) && { sandbox: false }),
    // The lanes of a throwaway demo go when it does.
    ...(folder === undefined && { lanes_dir: '../lanes' }),
  };

  cpSync(packageFile('source/demo/project'), root, { recursive: true });
  writeFileSync(join(root, 'harness.yaml'), stringify(config));
  createBoard(join(root, 'features.json'), { name: 'ledger', description: 'Plain-text bookkeeping' });
  createProgress(root);
  await createScratchRepository(root);
  const project = projectAt(root);
  const discard = () => {
    for (const path of [parent, project.home]) rmSync(path, { recursive: true, force: true, maxRetries: 3 });
  };
  return { project, discard };
}
