import type { Command } from 'commander';
import { loadConfig } from '../config/load-config.ts';
import { UsageError } from '../errors.ts';
import type { FeatureRecord } from '../model/state.ts';
import { receiptJson, receiptMarkdown, sprintMarkdown } from '../reports/receipt.ts';
import { isOnSubscription } from '../reports/terms.ts';
import { latestOptions, loadState } from '../storage/load-state.ts';
import { example, projectOf } from './command-line.ts';
import { print, printJson } from './terminal.ts';

export const commands = { report: defineReport };

function defineReport(command: Command): void {
  command
    .argument('[id]', 'a feature or a sprint (default: the sprints of the latest work)')
    .option('--json', 'for scripts')
    .addHelpText('after', example('harness report > receipts.md', 'harness report s1-feat-003 --json'))
    .action(async (id: string | undefined, { json }: { json?: boolean }) => {
      const project = projectOf(command);
      // Receipts come from the journal alone, so those of archived sprints are still there.
      const { state } = await loadState(project);
      const billing = () => ({
        subscription: isOnSubscription(loadConfig(project, { file: latestOptions(state).configFile })),
      });
      const records = Object.values(state.features).filter(({ work }) => work);
      const names = (record: FeatureRecord) => [record.id, record.key];
      const feature =
        records.findLast((record) => names(record).some((name) => name === id)) ??
        records.findLast((record) => names(record).some((name) => name.toLowerCase() === id?.toLowerCase()));
      if (feature) return json ? printJson(receiptJson(feature)) : print(receiptMarkdown(feature, billing()));

      const latest = records.filter(({ key }) => state.run?.features.includes(key));
      const sprints = id
        ? [id]
        : [...new Set((latest.length > 0 ? latest : records.slice(-1)).map(({ sprint }) => sprint))];
      const members = records.filter(({ sprint }) => sprints.includes(sprint));
      if (id && members.length === 0)
        throw new UsageError(
          `There is no receipt for ${id}: harness has not worked on a feature or sprint of that id.`,
        );
      if (json) return printJson({ version: 1, sprints, features: members.map(receiptJson) });
      if (members.length === 0) return print('There are no receipts yet.');
      return print(sprintMarkdown(sprints, members, billing()));
    });
}
