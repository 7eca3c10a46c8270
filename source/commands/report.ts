import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { configFileOf } from '../client/snapshot.ts';
import { loadConfig } from '../config/load-config.ts';
import { loadHistory } from '../engine/load-history.ts';
import { UsageError } from '../errors.ts';
import { toldOnce, worstFirst } from '../model/attention.ts';
import { attentionOfRun } from '../model/run-attention.ts';
import { attentionOf } from '../model/work-attention.ts';
import { featureMarkdown, receiptJson, sprintMarkdown } from '../reports/receipt-text.ts';
import { isEmpty, NO_RECEIPTS, scopeOf } from '../reports/scope.ts';
import { isOnSubscription } from '../reports/subscription.ts';
import { example, projectOf } from './command-line.ts';
import { print, printJson, tell } from './terminal.ts';

export const commands = { report: defineReport };

function defineReport(command: Command): void {
  command
    .argument('[id]', 'a feature or a sprint (default: the sprints of the latest work)')
    .option('--json', 'for scripts')
    .addOption(new Option('--html <file>', 'write one page, with the pictures and the diffs').conflicts('json'))
    .addHelpText(
      'after',
      example('harness report > receipts.md', 'harness report --html report.html', 'harness report s1-feat-003 --json'),
    )
    .action(async (id: string | undefined, { json, html }: { json?: boolean; html?: string }) => {
      const project = projectOf(command);
      const history = await loadHistory(project);
      const scope = scopeOf(history, id);
      if (html !== undefined) {
        if (isEmpty(scope)) throw new UsageError(NO_RECEIPTS);
        await (await import('./report-page.ts')).writePage(project, scope, resolve(html));
        return tell(`Wrote ${resolve(html)}`);
      }

      const billing = () => ({
        subscription: isOnSubscription(
          project,
          loadConfig(project, { file: configFileOf({ project, ...history }, {}) }),
        ),
      });
      const { sprints, features, run } = scope;
      const [feature] = sprints.length === 0 ? features : [];
      if (feature) return json ? printJson(receiptJson(feature)) : print(featureMarkdown(feature, billing()));
      const attention = toldOnce(worstFirst([...features.flatMap(attentionOf), ...(run ? attentionOfRun(run) : [])]));
      if (json) return printJson({ version: 1, sprints, attention, features: features.map(receiptJson) });
      return print(isEmpty(scope) ? NO_RECEIPTS : sprintMarkdown(sprints, features, run, billing()));
    });
}
