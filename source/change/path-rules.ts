import { DATA_FOLDER } from '../storage/project.ts';
import { isInside } from '../text/names.ts';
import { foldPath, type Policy, pathViolation, plainPath } from '../workspace/policy.ts';
import type { Manifest } from './manifest.ts';

/** What a plan may touch. */
export interface PathRules {
  manifest: Manifest;
  /** From `harness.yaml`. A manifest can narrow it, and never widen it. */
  policy: Policy;
  /** The project paths that hold these rules and the gates. */
  ruleFiles: string[];
}

const NEVER_TOUCHED = ['.git', DATA_FOLDER];

/** Short of what file systems allow, so that a rollback has room for its own names. */
const MAX_BYTES = { name: 230, path: 800 };

/** Why no operation may name this path, as a sentence; null if one may. */
export function pathRefusal(given: string, rules: PathRules): string | null {
  if (/[\p{Cc}\p{Surrogate}]/u.test(given)) return `${JSON.stringify(given)} holds a character that is not text.`;
  const sizes = given.split(/[\\/]/).map((name) => Buffer.byteLength(name));
  if (Buffer.byteLength(given) > MAX_BYTES.path || sizes.some((size) => size > MAX_BYTES.name)) {
    return `${given.slice(0, 80)}… is past the limit of ${MAX_BYTES.name} bytes a name, or ${MAX_BYTES.path} a path.`;
  }
  const violation = pathViolation(given, rules.policy);
  if (violation !== null) return violation;
  const path = plainPath(given);
  if (path === '.' || /[\\/]$/.test(given)) return `${JSON.stringify(given)} does not name a file.`;
  if (/[. ](\/|$)/.test(path)) return `${given} has a name that ends in a dot or a space, which Windows drops.`;

  const fixed = segmentAmong(path, NEVER_TOUCHED);
  if (fixed !== undefined) return `${given} holds the excluded segment "${fixed}", which no setting allows.`;
  const excluded = segmentAmong(path, rules.manifest.excludedPathSegments);
  if (excluded !== undefined) {
    return `${given} holds the excluded segment "${excluded}". To allow it, set excludedPathSegments in --manifest.`;
  }
  if (rules.ruleFiles.some((file) => foldPath(file) === foldPath(path))) {
    return `${given} holds the rules that judge this change, so a plan may not touch it.`;
  }
  const outside = pathViolation(given, { allowed_roots: rules.manifest.allowedRoots, protected: [] });
  return outside === null ? null : `${outside} To allow it, add to allowedRoots in --manifest.`;
}

export function isExcluded(path: string, manifest: Manifest): boolean {
  return segmentAmong(path, [...NEVER_TOUCHED, ...manifest.excludedPathSegments]) !== undefined;
}

/** The config's policy and the manifest as one, for the planner. */
export function narrowedPolicy({ policy, manifest }: PathRules): Policy {
  const [ours, theirs] = [policy.allowed_roots.map(plainPath), manifest.allowedRoots.map(plainPath)];
  const within = (roots: string[], others: string[]) =>
    roots.filter((root) => others.some((other) => isInside(root, other)));
  return {
    allowed_roots: [...new Set([...within(ours, theirs), ...within(theirs, ours)])],
    protected: [...policy.protected, ...manifest.excludedPathSegments.map((segment) => `**/${plainPath(segment)}`)],
  };
}

function segmentAmong(path: string, segments: string[]): string | undefined {
  return segments.find((segment) => `/${foldPath(path)}/`.includes(`/${foldPath(plainPath(segment))}/`));
}
