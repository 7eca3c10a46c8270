import { Box } from 'ink';
import { useLayoutEffect, useRef, useState } from 'react';
import type { Config } from '../config/schema.ts';
import type { Project } from '../storage/project.ts';
import { type Page, pageContent, scrollPage } from './dialogs/pager.ts';
import { isTooSoon } from './input/guard.ts';
import { nameOf } from './input/keypress.ts';
import { actionOf, hint, type KeyAction, keyBar } from './keys.ts';
import { inside, Panel, Row, ThemeContext } from './panels/panel.tsx';
import { showFullScreen, useTerminal } from './terminal/full-screen.tsx';
import { diffLines } from './text/diff-lines.ts';
import { linesOf, type Size, span } from './text/line.ts';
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

const panelSize = ({ width, height }: Size): Size => ({ width, height: height - 1 });

/** Shows a change plan's diff until the user decides. Any other way out discards it. */
export async function reviewChange({ project, config, title, summary, diff }: ProposedChange): Promise<ReviewChoice> {
  let decision: ReviewChoice = 'discard';
  const lines = [...linesOf(summary), [], ...diffLines(diff)];
  await showFullScreen(
    <ThemeContext value={loadTheme(config.theme, project.root)}>
      <Review
        first={{ title, lines, top: 0 }}
        decide={(chosen) => {
          decision = chosen;
        }}
      />
    </ThemeContext>,
  );
  return decision;
}

function Review({ first, decide }: { first: Page; decide(decision: ReviewChoice): void }) {
  const [page, setPage] = useState(first);
  const shownAt = useRef(Number.POSITIVE_INFINITY);
  useLayoutEffect(() => {
    shownAt.current = performance.now();
  }, []);

  const { size } = useTerminal((input, terminal) => {
    if (input.type === 'paste') return;
    const room = inside(panelSize(terminal.size));
    const keys = input.type === 'key' ? [input.key] : [...input.text].map(nameOf);
    for (const action of keys.flatMap((key) => actionOf(key) ?? [])) {
      setPage((current) => ({ ...current, top: scrollPage(current, action, '', room) }));
    }
    if (input.type !== 'key') return;
    if (input.key === 'Ctrl-C' || input.key === 'q') return terminal.exit();
    const action = actionOf(input.key);
    const decision = action && DECISIONS[action];
    if (!decision || isTooSoon(shownAt.current)) return;
    decide(decision);
    terminal.exit();
  });

  const choices = [hint('approve', 'apply'), hint('skip', 'discard'), hint('stop', 'save the plan')];
  const bar = keyBar([hint('down', 'scroll'), hint('nextSection')], choices, size.width - 1);
  return (
    <Box flexDirection="column" {...size}>
      <Panel {...pageContent(page, '', inside(panelSize(size)))} size={panelSize(size)} edge="focus" />
      <Row line={[span(' '), ...bar]} width={size.width} />
    </Box>
  );
}
