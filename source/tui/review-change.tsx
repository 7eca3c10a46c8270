import { Box, useWindowSize } from 'ink';
import { useLayoutEffect, useRef, useState } from 'react';
import type { Config } from '../config/schema.ts';
import type { Project } from '../storage/project.ts';
import { DiffView } from './components/diff-view.tsx';
import { Hint, Hints } from './components/hints.tsx';
import { Frame } from './components/panel.tsx';
import { ThemeContext } from './components/text.tsx';
import { type DiffFile, parseDiff } from './diff/parse.ts';
import type { Note } from './diff/rows.ts';
import { type Input, isTooSoon, nameOf } from './input/keypress.ts';
import { afterRender, handlerOf, type PanelKeys, PanelKeysContext } from './input/panel-keys.ts';
import { actionOf, type KeyAction } from './keys.ts';
import { showFullScreen, TerminalKeys, useTerminal } from './terminal/full-screen.tsx';
import { loadTheme } from './theme.ts';

type ReviewChoice = 'apply' | 'discard' | 'save';

interface ProposedChange {
  project: Project;
  config: Config;
  title: string;
  summary: string;
  diff: string;
}

const DECISIONS: Partial<Record<KeyAction, ReviewChoice>> = { approve: 'apply', skip: 'discard', stop: 'save' };

/** Shows a change plan's diff until the user decides. Any other way out discards it. */
export async function reviewChange({ project, config, title, summary, diff }: ProposedChange): Promise<ReviewChoice> {
  let decision: ReviewChoice = 'discard';
  const notes: Note[] = [{ path: null, line: null, text: summary, role: 'text' }];
  await showFullScreen(
    <ThemeContext value={loadTheme(config.theme, project.root)}>
      <Review title={title} files={parseDiff(diff)} notes={notes} onDecide={(chosen) => (decision = chosen)} />
    </ThemeContext>,
  );
  return decision;
}

interface ReviewProps {
  title: string;
  files: DiffFile[];
  notes: Note[];
  onDecide(decision: ReviewChoice): unknown;
}

function Review({ onDecide, ...diff }: ReviewProps) {
  const { columns, rows } = useWindowSize();
  const { exit } = useTerminal();
  const [panelKeys] = useState<PanelKeys>({});
  const shownAt = useRef(Number.POSITIVE_INFINITY);
  useLayoutEffect(() => {
    shownAt.current = performance.now();
  }, []);

  async function take(input: Input): Promise<void> {
    if (input.type !== 'key') return input.type === 'burst' ? scroll([...input.text].map(nameOf)) : undefined;
    if (input.key === 'Ctrl-C' || input.key === 'q') return exit();
    const action = actionOf(input.key);
    const decision = action && DECISIONS[action];
    if (!decision || isTooSoon(shownAt.current)) return scroll([input.key]);
    onDecide(decision);
    exit();
  }

  async function scroll(keys: string[]): Promise<void> {
    for (const action of keys.flatMap((key) => actionOf(key) ?? [])) {
      handlerOf(panelKeys, action)?.();
      await afterRender();
    }
  }

  return (
    <PanelKeysContext value={panelKeys}>
      <TerminalKeys onInput={take} />
      <Frame size={{ width: columns, height: rows }}>
        {({ width, height }) => (
          <>
            <DiffView {...diff} start={null} size={{ width, height: height - 1 }} query="" isFocused />
            <Box paddingX={1} flexShrink={0}>
              <Hints>
                <Hint action="approve">apply</Hint>
                <Hint action="skip">discard</Hint>
                <Hint action="stop">save the plan</Hint>
                <Hint action="down">scroll</Hint>
                <Hint action="nextSection" />
              </Hints>
            </Box>
          </>
        )}
      </Frame>
    </PanelKeysContext>
  );
}
