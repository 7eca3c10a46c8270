import { relative, resolve } from 'node:path';
import { CONFIG_FILE } from '../config/layers.ts';
import type { Config } from '../config/schema.ts';
import type { Project } from '../storage/project.ts';
import { currentBranch, dirtyPaths, listFiles } from '../workspace/repository.ts';
import { DOTNET_OUTPUT, type Manifest, manifestSchema } from './manifest.ts';
import { isExcluded, type PathRules } from './path-rules.ts';
import { readManifest } from './protocol-files.ts';

/** Protocol 1's view of a project. It holds no file's contents. */
export interface WorkspaceSummary {
  branch: string | null;
  isDirty: boolean;
  sourceFileCount: number;
  projects: string[];
  solutions: string[];
  topLevelDirectories: string[];
}

export interface Inspection {
  rules: PathRules;
  workspace: WorkspaceSummary;
  warnings: string[];
}

export async function inspectProject(
  { root }: Project,
  config: Config,
  named: { manifest?: string; config?: string },
): Promise<Inspection> {
  const [listed, uncommitted, branch] = await Promise.all([listFiles(root), dirtyPaths(root), currentBranch(root)]);
  const { manifest, warnings } = named.manifest
    ? readManifest(named.manifest)
    : { manifest: defaultManifest(listed), warnings: [] };
  const ruleFiles = [named.manifest, named.config].flatMap((file) => (file ? [relative(root, resolve(file))] : []));
  const files = listed.filter((path) => !isExcluded(path, manifest)).sort();
  return {
    rules: { manifest, policy: config.policy, ruleFiles: [CONFIG_FILE, ...ruleFiles] },
    warnings,
    workspace: {
      branch,
      isDirty: Boolean(uncommitted?.length),
      sourceFileCount: files.length,
      projects: files.filter((path) => /\.csproj$/i.test(path)),
      solutions: files.filter((path) => /\.slnx?$/i.test(path)),
      topLevelDirectories: [...new Set(files.flatMap((path) => /^[^/]+(?=\/)/.exec(path) ?? []))],
    },
  };
}

function defaultManifest(files: string[]): Manifest {
  const manifest = manifestSchema.parse({});
  if (files.some((path) => /\.((cs|fs|vb)proj|slnx?)$/i.test(path))) return manifest;
  const excludedPathSegments = manifest.excludedPathSegments.filter((segment) => !DOTNET_OUTPUT.includes(segment));
  return { ...manifest, excludedPathSegments };
}
