import type { Command } from 'commander';
import { configFileOf } from '../client/snapshot.ts';
import { loadConfig } from '../config/load-config.ts';
import { loadHistory } from '../engine/load-history.ts';
import { UsageError } from '../errors.ts';
import { toldOnce, worstFirst } from '../model/attention.ts';
import { listWork, workOn } from '../model/features.ts';
import { attentionOfRun } from '../model/run-attention.ts';
import { attentionOf } from '../model/work-attention.ts';
import { featureMarkdown, receiptJson, sprintMarkdown } from '../reports/receipt-text.ts';
import { isOnSubscription } from '../reports/subscription.ts';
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
      const history = await loadHistory(project);
      const billing = () => ({
        subscription: isOnSubscription(
          project,
          loadConfig(project, { file: configFileOf({ project, ...history }, {}) }),
        ),
      });
      const started = listWork(history).filter(
        ({ key, stage }) => stage === 'landed' || history.state.attempts[key]?.work,
      );
      const named = (same: (name: string) => boolean) => started.findLast((work) => same(work.id) || same(work.key));
      const match = named((name) => name === id) ?? named((name) => name.toLowerCase() === id?.toLowerCase());
      const feature = match && workOn(history, match.key);
      if (feature) return json ? printJson(receiptJson(feature)) : print(featureMarkdown(feature, billing()));

      const latest = started.filter(({ run }) => run === history.state.run?.id);
      const sprints = id
        ? [id]
        : [...new Set((latest.length > 0 ? latest : started.slice(-1)).map(({ sprint }) => sprint))];
      const members = started
        .filter(({ sprint }) => sprints.includes(sprint))
        .flatMap(({ key }) => workOn(history, key) ?? []);
      if (id && members.length === 0)
        throw new UsageError(
          `There is no receipt for ${id}: harness has not worked on a feature or sprint of that id.`,
        );
      const { run } = history.state;
      const isOfRun = run && (!id || latest.some(({ sprint }) => sprint === id));
      const ofRun = isOfRun ? attentionOfRun(run) : [];
      const attention = toldOnce(worstFirst([...members.flatMap(attentionOf), ...ofRun]));
      if (json) return printJson({ version: 1, sprints, attention, features: members.map(receiptJson) });
      // Amy may have tried features that the user ticked, which have no receipts.
      if (members.length === 0 && !run?.test.iterations.length) return print('There are no receipts yet.');
      return print(sprintMarkdown(sprints, members, isOfRun ? run : null, billing()));
    });
}
