import { existsSync } from 'node:fs';
import { join } from 'node:path';

const GUIDES = ['AGENTS.md', 'CLAUDE.md', 'GEMINI.md'];

/** Names the project's guide for agents. With none, nobody is sent to look for one. */
export function guideLine(directory: string): string {
  const guide = GUIDES.find((name) => existsSync(join(directory, name)));
  return guide ? `This project's guide for agents is \`${guide}\`. Read it first, unless you were given it.` : '';
}
