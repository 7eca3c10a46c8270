import { unfinishedRun } from '../../model/state.ts';
import { askAboutSetup, type SetupQuestion } from '../../setup/questions.ts';
import type { App } from '../app.ts';
import { Paragraph } from '../components/text.tsx';
import { RunTerms } from '../dialogs/terms.tsx';
import { nextMove } from '../store/selectors.ts';
import type { Mode } from '../store/state.ts';
import { FEATURE_FORM, parseFeature } from './board.tsx';
import { launch } from './run.tsx';

/** Asks for an idea to plan, a feature for the board or a small change; whichever is likelier comes first. */
export function addWork(app: App, text = ''): void {
  const { state } = app;
  const { flags, board, alive } = state;
  const idea: Mode = {
    label: 'plan it',
    body: (
      <>
        <RunTerms options={flags} />
        {unfinishedRun(state.state) && (
          <Paragraph as="warning">This replaces the saved run. Its features keep their work.</Paragraph>
        )}
      </>
    ),
    placeholder: 'One sentence is enough',
    submit: (typed) => planIdea(app, typed),
  };
  const change: Mode = {
    label: 'make a small change',
    body: <Paragraph as="muted">No plan is made. Lucy writes it now, and Peter reviews it.</Paragraph>,
    placeholder: 'Such as: say Total, not Sum',
    submit: (typed) => (app.state.alive ? app.send({ type: 'change', text: typed }) : launch(app, { change: typed })),
  };
  const feature: Mode = {
    label: 'add it as a feature',
    body: <Paragraph as="muted">{FEATURE_FORM}</Paragraph>,
    submit: (typed) => app.send({ type: 'add', ...parseFeature(typed) }),
  };

  const ideas = alive ? [] : [idea];
  const features = board ? [feature] : [];
  const modes =
    !alive && nextMove(state) === 'idea' ? [...ideas, ...features, change] : [...features, ...ideas, change];
  app.prompt({ title: 'What do you want to build?', modes: text ? [change, ...features] : modes }, text);
}

async function planIdea(app: App, idea: string): Promise<void> {
  const { project, board } = app.state;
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
  const body = <Paragraph>{detail}</Paragraph>;
  const key = await app.choose({ title, body, choices: defaultsToYes ? choices : choices.reverse() });
  if (key === null) throw new Error('Nothing was started.');
  return key === 'y';
}
