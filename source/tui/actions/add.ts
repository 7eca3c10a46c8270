import { PHASES } from '../../model/options.ts';
import type { SetupQuestion } from '../../setup/questions.ts';
import { askAboutSetup } from '../../setup/questions.ts';
import type { App } from '../app.ts';
import { nextMove } from '../dialogs/start.ts';
import { termsOf } from '../dialogs/terms-lines.ts';
import { unfinishedRun } from '../scene.ts';
import type { Mode } from '../stores/view.ts';
import { linesOf, muted, span } from '../text/line.ts';
import { launch } from './run.ts';

/** Asks for an idea to plan, or a feature for the board; whichever is likelier comes first. */
export function addWork(app: App): void {
  const { scene } = app;
  const { project, config, flags, board, alive } = scene;
  const replaces = unfinishedRun(scene)
    ? [[span('This replaces the saved run. Its features keep their work.', 'warning')]]
    : [];
  const idea: Mode = {
    label: 'plan it',
    lines: [...termsOf(project, config, flags, [...PHASES]).lines, ...replaces, []],
    placeholder: 'One sentence is enough',
    submit: (text) => planIdea(app, text),
  };
  const feature: Mode = {
    label: 'add it as a feature',
    lines: [[muted('A title, then one acceptance criterion a line.')]],
    submit(text) {
      const [title = '', ...criteria] = text.split('\n').flatMap((line) => line.replace(/^\s*[-*] /, '').trim() || []);
      return app.send({ type: 'add', title, criteria });
    },
  };
  const modes = [...(alive ? [] : [idea]), ...(board ? [feature] : [])];
  app.prompt({ title: 'What do you want to build?', modes: nextMove(scene) === 'idea' ? modes : modes.reverse() });
}

async function planIdea(app: App, idea: string): Promise<void> {
  const { project, board } = app.scene;
  if (board) return launch(app, { idea });
  const { setupNeeds } = await import('../../setup/initialise.ts');
  const needs = await app.whileBusy('Looking at the folder…', () => setupNeeds(project));
  return launch(app, { idea, ...(await askAboutSetup(needs, (question) => askByMenu(app, question))) });
}

async function askByMenu(app: App, { title, detail, yes, no, defaultsToYes }: SetupQuestion): Promise<boolean> {
  const choices = [
    { key: 'y', label: `Yes: ${yes}` },
    { key: 'n', label: `No: ${no}` },
  ];
  const key = await app.choose({
    title,
    lines: linesOf(detail),
    choices: defaultsToYes ? choices : choices.reverse(),
  });
  if (key === null) throw new Error('Nothing was started.');
  return key === 'y';
}
