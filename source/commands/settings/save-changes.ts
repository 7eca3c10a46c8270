import { type Command, Option } from 'commander';
import { type ConfigChange, setConfigValues } from '../../config/edit-config.ts';
import { dotted } from '../../config/key-paths.ts';
import { layerFiles, readLayers } from '../../config/layers.ts';
import { combineLayers, layerOf } from '../../config/load-config.ts';
import { incompleteProviders, referenceFaults } from '../../config/reference-faults.ts';
import { UsageError } from '../../errors.ts';
import { ensureDataFolder } from '../../storage/data-folder.ts';
import { projectOf } from '../command-line.ts';
import { tell } from '../terminal.ts';

/** The flags that choose which config file a command writes. */
export function addTargetOptions(command: Command): Command {
  return command
    .addOption(new Option('--user', 'write your own config, for every project').conflicts('private'))
    .option('--private', 'write .agent-harness/config.yaml, which git ignores');
}

export function targetFile(command: Command): string {
  const flags = command.opts<{ user?: boolean; private?: boolean }>();
  const files = layerFiles(projectOf(command));
  return (flags.user && files.user) || (flags.private && files.private) || files.project;
}

export function saveChanges(command: Command, changes: ConfigChange[], faultsOf = referenceFaults): void {
  const project = projectOf(command);
  const file = targetFile(command);
  try {
    setConfigValues(file, changes, project, faultsOf);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`Not saved: ${error.message}`) : error;
  }
  if (file === layerFiles(project).private) ensureDataFolder(project);
  tell(`Saved ${file}.`);

  const layers = readLayers(project);
  for (const [path] of changes) {
    const winner = layerOf(layers, path)?.origin ?? file;
    if (winner !== file) tell(`The value of ${dotted(path)} in use comes from ${winner}.`);
  }
  for (const { message, fix } of incompleteProviders(combineLayers(layers, () => [])))
    tell(`So far, ${message}. ${fix}.`);
}
