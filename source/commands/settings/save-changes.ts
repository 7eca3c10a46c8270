import { type Command, Option } from 'commander';
import { send } from '../../client/send.ts';
import { type ConfigChange, setConfigValues } from '../../config/edit-config.ts';
import { dotted, valueAt } from '../../config/key-paths.ts';
import { layerFiles, readLayers } from '../../config/layers.ts';
import { combineLayers, layerOf } from '../../config/load-config.ts';
import { parseYaml, readConfigText } from '../../config/read-yaml.ts';
import { incompleteProviders, referenceFaults } from '../../config/reference-faults.ts';
import { keepUserEdit } from '../../engine/guard-in-place.ts';
import { loadHistory } from '../../engine/load-history.ts';
import { HarnessError, UsageError } from '../../errors.ts';
import { ensureDataFolder } from '../../storage/data-folder.ts';
import { lockHolder } from '../../storage/lock.ts';
import type { Project } from '../../storage/project.ts';
import { createSpare, refreshSpares, spareFolder } from '../../storage/spare.ts';
import { projectOf } from '../command-line.ts';
import { refuseInsideTurn } from '../send.ts';
import { tell } from '../terminal.ts';

/** The flags that choose which config file a command writes. Such a command is the user's word, so no agent may run it. */
export function addTargetOptions(command: Command): Command {
  return command
    .hook('preAction', refuseInsideTurn)
    .addOption(new Option('--user', 'write your own config, for every project').conflicts('private'))
    .option('--private', 'write .agent-harness/config.yaml, which git ignores');
}

export function targetFile(command: Command): string {
  const flags = command.opts<{ user?: boolean; private?: boolean }>();
  const files = layerFiles(projectOf(command));
  return (flags.user && files.user) || (flags.private && files.private) || files.project;
}

export async function saveChanges(
  command: Command,
  changes: ConfigChange[],
  faultsOf = referenceFaults,
): Promise<void> {
  const project = projectOf(command);
  // After a clean, the edit must go to the file and not to its spare.
  if (spareFolder(project) !== null) ensureDataFolder(project);
  const file = targetFile(command);
  const gatesBefore = gateNamesIn(file);
  try {
    setConfigValues(file, changes, project, faultsOf);
  } catch (error) {
    throw error instanceof UsageError ? new UsageError(`Not saved: ${error.message}`) : error;
  }
  if (file === layerFiles(project).private) {
    ensureDataFolder(project);
    createSpare(project);
  }
  refreshSpares(project);
  keepUserEdit(project, file);
  tell(`Saved ${file}.`);

  const layers = readLayers(project);
  for (const [path] of changes) {
    const winner = layerOf(layers, path)?.origin ?? file;
    if (winner !== file) tell(`The value of ${dotted(path)} in use comes from ${winner}.`);
  }
  for (const { message, fix } of incompleteProviders(combineLayers(layers, () => [])))
    tell(`So far, ${message}. ${fix}.`);

  const gateNames = gateNamesIn(file);
  const paths = changes.flatMap(([path]) => {
    const [section = '', index, ...rest] = path;
    if (section !== 'gates' || index === undefined) return [path];
    // A run knows its gates by name, since it may hold other gates than the file does.
    const name = gatesBefore[Number(index)] ?? gateNames[Number(index)];
    return name === undefined ? [] : [[section, name, ...rest]];
  });
  await tellRun(project, file, paths).catch((error: unknown) => {
    if (!(error instanceof HarnessError)) throw error;
    tell(`The saved run has not taken it: ${error.message}`);
  });
}

/** A file that cannot be read gives no names here. Saving it then reports the fault. */
function gateNamesIn(file: string): string[] {
  try {
    const gates = valueAt(parseYaml(file, readConfigText(file) ?? '').value, ['gates']);
    return Array.isArray(gates) ? gates.map((gate) => String(valueAt(gate, ['name']))) : [];
  } catch (error) {
    if (error instanceof UsageError) return [];
    throw error;
  }
}

/** A stopped run with no change waiting for approval need not be told, since its next start takes the file as it is. */
async function tellRun(project: Project, file: string, paths: string[][]): Promise<void> {
  if (lockHolder(project.home) === null) {
    const { terms, runner } = (await loadHistory(project)).state;
    if (!terms || !(runner || terms.unwatched || terms.waiting.length > 0)) return;
  }
  const { ok, message } = await send(project, { type: 'config', file, paths });
  if (!ok) tell(message);
}
