import { basename } from 'node:path';
import { maskMarkdown } from '../mask-markdown.ts';
import { type SpecTool, unfinishedSpecs } from './spec-tool.ts';

export const openSpec: SpecTool = {
  folders: ['openspec/changes'],
  activeSpecs: (changes) => unfinishedSpecs(changes.filter((change) => basename(change) !== 'archive')),
  guides: ['openspec/project.md', 'openspec/config.yaml'],
  dialect: (text) => ({
    format: 'openspec',
    countsEveryBox: true,
    complete(_items, warn) {
      const live = maskMarkdown(text);
      for (const { index } of text.matchAll(/(?<=^[ \t]{0,40}[-*] ?)\[ \]/gm)) {
        if (live[index] === '[') continue;
        const message = 'OpenSpec counts this box as a task, but it is in a code fence or a comment, so it is not run';
        warn(index, message, 'Move it out, or remove it');
      }
    },
  }),
};
