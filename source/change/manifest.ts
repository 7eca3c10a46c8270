import { z } from 'zod';
import { lenientObject, word } from './lenient-object.ts';

/** Build output in .NET; anywhere else, `bin` often holds source. */
export const DOTNET_OUTPUT = ['bin', 'obj'];

export const DEFAULT_STEP_SECONDS = 600;

const count = z.number().int().positive();
const names = z.array(z.string().min(1));

const dotnetStep = lenientObject({
  kind: word('build', 'test'),
  project: z.string(),
  framework: z.string().optional(),
  timeoutSeconds: count.max(86_400).default(DEFAULT_STEP_SECONDS),
});

export const manifestKeys = {
  allowedRoots: names.default(['.']),
  excludedPathSegments: names.default(['.git', '.svn', '.hg', '.vs', '.idea', ...DOTNET_OUTPUT, 'node_modules']),
  maxOperations: count.default(100),
  maxFileBytes: count.max(64 * 1024 * 1024).default(1024 * 1024),
  verification: z.array(dotnetStep).default([]),
};

export const manifestSchema = lenientObject(manifestKeys);

export type Manifest = z.infer<typeof manifestSchema>;
export type DotnetStep = z.infer<typeof dotnetStep>;
