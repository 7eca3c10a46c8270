import type { Command } from 'commander';
import { UsageError } from '../errors.ts';
import { joinParts } from '../personas/briefs/sections.ts';
import { receiptJson, receiptMarkdown } from '../reports/receipt.ts';
import { oneLine } from '../text/printable.ts';
import type { FeatureRecord } from '../workflow/state.ts';
import { example } from './command.ts';
import { projectOf } from './find-project.ts';
import { readStanding } from './overview.ts';
import { print, printJson } from './terminal.ts';

export function define(command: Command): void {
  command
    .argument('[id]', 'a feature or a sprint (default: the sprints of the latest work)')
    .option('--json', 'for scripts')
    .addHelpText('after', example('harness report > receipts.md', 'harness report s1-feat-003 --json'))
    .action(async (id: string | undefined, { json }: { json?: boolean }) => {
      const { state } = await readStanding(projectOf(command), {});
      // Receipts come from the journal alone, so those of archived sprints are still there.
      const records = Object.values(state.features).filter(({ work }) => work);
      const feature = records.findLast((record) => record.id === id || record.key === id);
      if (feature) return json ? printJson(receiptJson(feature)) : print(receiptMarkdown(feature));

      const latest = records.filter(({ key }) => state.run?.features.includes(key));
      const sprints = id ? [id] : [...new Set((latest.length > 0 ? latest : records.slice(-1)).map(sprintOf))];
      const members = records.filter((record) => sprints.includes(sprintOf(record)));
      if (id && members.length === 0)
        throw new UsageError(
          `There is no receipt for ${id}: harness has not worked on a feature or sprint of that id.`,
        );
      if (json) return printJson({ version: 1, sprints, features: members.map(receiptJson) });
      if (members.length === 0) return print('There are no receipts yet.');
      return print(joinParts(`# Receipts for ${oneLine(sprints.join(', '))}`, ...members.map(receiptMarkdown)));
    });
}

function sprintOf({ key, id }: FeatureRecord): string {
  return key.slice(0, key.lastIndexOf(`/${id}`));
}
