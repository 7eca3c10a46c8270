import { relative } from 'node:path';
import type { Command } from 'commander';
import { createRedactor } from '../../agents/redact.ts';
import { dotted, keysAt, schemaAt, typedValue, valueAt } from '../../config/key-paths.ts';
import { listSettings, type Setting, visibleSettings } from '../../config/list-settings.ts';
import { loadConfig } from '../../config/load-config.ts';
import { parseYaml, readConfigText } from '../../config/read-yaml.ts';
import { wrongNames } from '../../config/reference-faults.ts';
import { unknownKey } from '../../config/shape-problems.ts';
import { HarnessError, UsageError } from '../../errors.ts';
import { example, projectOf } from '../command-line.ts';
import { print, printJson, tell } from '../terminal.ts';
import { addTargetOptions, saveChanges, targetFile } from './save-changes.ts';

export const commands = { config: defineConfig };

const WIDEST_ALIGNED = 56;

function defineConfig(command: Command): void {
  command.addHelpText('after', example('harness config show', 'harness config set budget.tokens 2M'));
  command
    .command('show', { isDefault: true })
    .description('List every value, and where it comes from')
    .option('--config <file>', 'read this file in place of harness.yaml')
    .option('--json', 'print JSON')
    .addHelpText('after', example('harness config show'))
    .action((_flags, self: Command) => show(self));
  command
    .command('get <key>')
    .description('Print the value in use')
    .option('--config <file>', 'read this file in place of harness.yaml')
    .addHelpText('after', example('harness config get rounds.code'))
    .action((key: string, _flags, self: Command) => get(self, key));
  addTargetOptions(command.command('set <key> <value>'))
    .description('Write a value to harness.yaml')
    .addHelpText('after', example('harness config set budget.tokens 2M', "harness config set copy '[.env]'"))
    .action((key: string, text: string, _flags, self: Command) => {
      const path = pathOf(key);
      // Some providers need two keys, and one of them has to be set first.
      return saveChanges(self, [[path, typedValue(path, text)]], path[0] === 'providers' ? wrongNames : undefined);
    });
  addTargetOptions(command.command('unset <key>'))
    .description('Remove a value from harness.yaml')
    .addHelpText('after', example('harness config unset personas.peter'))
    .action((key: string, _flags, self: Command) => unset(self, key));
}

function show(command: Command): void {
  const project = projectOf(command);
  const { config: file, json } = command.opts<{ config?: string; json?: boolean }>();
  const settings = createRedactor(loadConfig(project, { file }), process.env).value(listSettings(project, { file }));
  if (json) printJson(settings);
  else print(tabulate(settings, project.root));
}

function tabulate(settings: Setting[], root: string): string {
  const rows = settings.map(({ key, value, origin, line }) => ({
    entry: `${key}: ${typeof value === 'string' && /^.+$/.test(value) ? value : JSON.stringify(value)}`,
    source: `${origin.startsWith(`${root}/`) ? relative(root, origin) : origin}${line ? `:${line}` : ''}`,
  }));
  const width = Math.min(WIDEST_ALIGNED, Math.max(...rows.map(({ entry }) => entry.length)));
  return rows.map(({ entry, source }) => `${entry.padEnd(width)}  # ${source}`).join('\n');
}

function get(command: Command, key: string): void {
  const project = projectOf(command);
  const config = loadConfig(project, { file: command.opts<{ config?: string }>().config });
  const value = createRedactor(config, process.env).value(valueAt(visibleSettings(project, config), pathOf(key)));
  if (value === undefined) throw new HarnessError(`${key} is not set.`);
  if (typeof value === 'string') print(value);
  else printJson(value);
}

/** An unknown key is let through only if the file holds it, which is how a misspelt one is removed. */
async function unset(command: Command, key: string): Promise<void> {
  const file = targetFile(command);
  const isInFile = valueAt(parseYaml(file, readConfigText(file) ?? '').value, key.split('.')) !== undefined;
  if (isInFile) await saveChanges(command, [[key.split('.'), null]]);
  else tell(`${file} does not set ${dotted(pathOf(key))}.`);
}

function pathOf(key: string): string[] {
  const path = key.split('.');
  const unknown = path.findIndex((_name, index) => !schemaAt(path.slice(0, index + 1)));
  if (unknown === -1) return path;
  const section = path.slice(0, unknown);
  const fix = keysAt(section).length > 0 ? unknownKey(section, path[unknown] ?? '').fix : `Use "${section.join('.')}"`;
  throw new UsageError(`There is no key "${key}". ${fix}.`);
}
