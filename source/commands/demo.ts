import type { Command } from 'commander';
import { send } from '../client/send.ts';
import { createDemo, DEMO_IDEA, DEMO_LABEL } from '../demo/create-demo.ts';
import type { Intent } from '../engine/intent.ts';
import { PHASES } from '../model/options.ts';
import { example } from './command-line.ts';
import { startDetached } from './detach.ts';
import { hasScreen, tell } from './terminal.ts';
import { openTui } from './tui.ts';

export const commands = { demo: defineDemo };

function defineDemo(command: Command): void {
  command
    .option('--headless', 'run unattended, with no screen')
    .option('--dir <dir>', 'keep the project in this new or empty folder')
    .option('--theme <theme>', "a theme's name, or a file of your own")
    .addHelpText('after', example('harness demo', 'harness demo --headless --dir /tmp/ledger'))
    .action(async (flags: { headless?: boolean; dir?: string; theme?: string }) => {
      const watched = !flags.headless && hasScreen();
      const { project, discard } = await createDemo(flags.dir, watched);
      const intent: Intent = {
        kind: 'start',
        flags: { idea: DEMO_IDEA, phases: [...PHASES], unattended: !watched },
        once: false,
        createGit: null,
        copy: null,
      };
      try {
        if (watched) {
          await startDetached(project, intent);
          const farewell = await openTui(project, {}, { theme: flags.theme ?? null, start: false, label: DEMO_LABEL });
          if (farewell && flags.dir) tell(farewell);
        } else {
          tell('A scripted agent plays every persona: no model is called. The edits, gates and commits are real.');
          const { runInForeground } = await import('./foreground.ts');
          process.exitCode = await runInForeground(project, intent, { inline: false });
        }
      } finally {
        if (!flags.dir) {
          await send(project, { type: 'stop' });
          discard();
        }
      }
      tell(
        flags.dir
          ? `The demo project is in ${project.root}.`
          : 'The demo project is deleted; --dir keeps it. Run `harness tui` in a project of yours.',
      );
    });
}
