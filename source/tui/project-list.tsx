// The screen outside a project. It has no store, since all that it shows comes from one call.

import { basename, dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Box, useWindowSize } from 'ink';
import { useEffect, useRef, useState } from 'react';
import { listProjects } from '../client/projects.ts';
import {
  type Activity,
  cellsOf,
  describeWait,
  HEADINGS,
  type ListedProject,
  projectActivity,
  shortPath,
} from '../reports/project-list.ts';
import { plural } from '../text/quantities.ts';
import { Hint, Hints } from './components/hints.tsx';
import { Frame, inside, Panel, Rows } from './components/panel.tsx';
import { Paragraph, Row, StyledRows, ThemeContext } from './components/text.tsx';
import type { Input } from './input/keypress.ts';
import { moveKeys } from './input/scroll-keys.ts';
import { actionOf } from './keys.ts';
import { showFullScreen, TerminalKeys, useTerminal } from './terminal/full-screen.tsx';
import { type Line, type Size, span, truncate, widthOf, windowAround } from './text/line.ts';
import type { Theme, ThemeRole } from './theme.ts';

const REFRESH_MILLISECONDS = 1000;
const DETAIL_ROWS = 5;
const LEAST_FOR_DETAILS = 14;
const GAP = 2;

const ROLES: Partial<Record<Activity, ThemeRole>> = {
  'needs you': 'warning',
  died: 'bad',
  unreadable: 'bad',
  planning: 'good',
  coding: 'good',
  testing: 'good',
  done: 'muted',
  gone: 'muted',
};

export interface ListOptions {
  projects: ListedProject[];
  theme: Theme;
  /** The current folder, in which a new project can be started. */
  here: string;
  /** The project that the user comes back from, and why it did not open. */
  last: { path: string; fault: string | null } | null;
}

/** Resolves with the folder to open, or with null if the user has left. */
export async function chooseProject(options: ListOptions): Promise<string | null> {
  let chosen: string | null = null;
  await showFullScreen(
    <ThemeContext value={options.theme}>
      <ProjectList {...options} onChoose={(path) => (chosen = path)} />
    </ThemeContext>,
  );
  return chosen;
}

function ProjectList({ projects: first, here, last, onChoose }: ListOptions & { onChoose(path: string): void }) {
  const { columns, rows } = useWindowSize();
  const { exit } = useTerminal();
  const projects = useLiveProjects(first);
  // The cursor stays on its project when the order changes, so that Enter opens what the user was looking at.
  const [path, setPath] = useState(last?.path ?? first[0]?.path);
  const cursor = useRef(path);
  const indexOf = (wanted?: string) =>
    Math.max(
      0,
      projects.findIndex((project) => project.path === wanted),
    );
  const selected = projects[indexOf(path)];
  const detailRows = rows < LEAST_FOR_DETAILS ? 0 : DETAIL_ROWS;

  function open(folder: string): void {
    onChoose(folder);
    exit();
  }
  function go(index: number): void {
    cursor.current = projects[index]?.path;
    setPath(cursor.current);
  }
  function press(key: string): void {
    const [action, at] = [actionOf(key), indexOf(cursor.current)];
    const project = projects[at];
    if (action === 'detach' || action === 'stop') exit();
    else if (action === 'add') open(here);
    else if (action === 'enter' && project?.status) open(project.path);
    else if (action) moveKeys({ at, last: projects.length - 1, height: rows - detailRows - 4, go })[action]?.();
  }
  function take(input: Input): void {
    if (input.type === 'key') press(input.key);
    else if (input.type === 'burst' && /^[jk]+$/.test(input.text)) [...input.text].forEach(press);
  }

  const waiting = projects.filter((project) => projectActivity(project) === 'needs you').length;
  return (
    <>
      <TerminalKeys onInput={take} />
      <Frame size={{ width: columns, height: rows }}>
        {({ width, height }) => (
          <>
            <Panel
              title={plural(projects.length, 'project')}
              note={waiting > 0 && `${waiting} ${waiting === 1 ? 'needs' : 'need'} you`}
              edge="focus"
              flexGrow={1}
            >
              <StyledRows
                lines={tableOf(projects, indexOf(path), inside({ width, height: height - detailRows - 1 }))}
              />
            </Panel>
            {selected && detailRows > 0 && (
              <Details
                project={selected}
                fault={last && (selected.path === last.path || last.path === here) ? last.fault : null}
              />
            )}
            <Box paddingX={1} flexShrink={0}>
              <Hints always={<Hint action="detach">quit</Hint>}>
                {selected?.status && <Hint action="enter" />}
                <Hint action="down" />
                <Hint action="up" />
                <Hint action="add">new project in this folder</Hint>
              </Hints>
            </Box>
          </>
        )}
      </Frame>
    </>
  );
}

function useLiveProjects(first: ListedProject[]): ListedProject[] {
  const [projects, setProjects] = useState(first);
  useEffect(() => {
    const timer = setInterval(async () => {
      const now = await listProjects();
      setProjects((before) => (isDeepStrictEqual(before, now) ? before : now));
    }, REFRESH_MILLISECONDS);
    return () => clearInterval(timer);
  }, []);
  return projects;
}

function Details({ project, fault }: { project: ListedProject; fault: string | null }) {
  const next = project.status?.next_action;
  const wait = describeWait(project);
  return (
    <Panel title={shortPath(project.path)} height={DETAIL_ROWS} edge={fault ? 'bad' : 'border'}>
      <Rows>
        {(fault ?? wait) !== '' && <Paragraph as={fault ? 'bad' : 'text'}>{fault ?? wait}</Paragraph>}
        {project.status && project.unseen > 0 && <Row>{`${plural(project.unseen, 'item')} for your eyes`}</Row>}
        {next && <Row as="muted">Next: {next}</Row>}
      </Rows>
    </Panel>
  );
}

/** The headings, and the rows that are in sight. The last column takes the room that the others leave. */
function tableOf(projects: ListedProject[], selected: number, { width, height }: Size): Line[] {
  const names = projects.map(({ path }) => basename(path));
  const nameOf = (path: string) =>
    names.indexOf(basename(path)) === names.lastIndexOf(basename(path))
      ? basename(path)
      : `${basename(dirname(path))}/${basename(path)}`;
  const rows = projects.map((project) => [nameOf(project.path), ...cellsOf(project)]);
  const widest = (column: number) => Math.max(...[HEADINGS, ...rows].map((row) => widthOf([span(row[column] ?? '')])));
  const widths = HEADINGS.slice(0, -1).map((_, column) => Math.min(widest(column), Math.floor(width / 4)));

  function lineOf(mark: string, cells: string[], roleOf: (column: number) => ThemeRole): Line {
    const spans = cells.flatMap((text, column) => {
      const room = widths[column];
      const cell = truncate([span(text, roleOf(column))], room ?? width);
      return room === undefined ? cell : [...cell, span(' '.repeat(room + GAP - widthOf(cell)))];
    });
    return truncate([span(mark, mark === ' ' ? 'text' : 'key'), span(' '), ...spans], width);
  }

  const first = Math.max(0, windowAround(selected, rows.length, height - 1));
  return [
    lineOf(' ', HEADINGS, () => 'muted'),
    ...projects.slice(first, first + height - 1).map((project, offset) => {
      const isSelected = first + offset === selected;
      const roles: ThemeRole[] = [isSelected ? 'selected' : 'text', ROLES[projectActivity(project)] ?? 'text'];
      roles.push('text', 'warning', 'muted', 'text');
      return lineOf(isSelected ? '❯' : ' ', rows[first + offset] ?? [], (column) => roles[column] ?? 'text');
    }),
  ];
}
