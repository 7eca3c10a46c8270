// What the user has said about single features, where the board cannot hold it.

import type { z } from 'zod';
import type { Board, Feature, Identity } from './board.ts';
import { isSameFeature } from './identity.ts';
import type { codeLineSchema } from './schemas.ts';

export type CodeLine = z.infer<typeof codeLineSchema>;

export interface Comment {
  text: string;
  at: CodeLine | null;
  /** The harness wrote it, to tell Lucy that the user has edited the criteria. */
  isRewording?: boolean;
}

/** It stays open until Peter passes work that Lucy did after reading it. */
export interface TrackedComment extends Comment {
  closedInRound: number | null;
}

export interface Steering {
  /** By key: the features that were dropped from a board with no word for cancelled. */
  dropped: Record<string, Identity>;
  /** By key: small changes and follow-ups that have not landed. `run` takes one up, whatever else it is limited to. */
  requested: Record<string, { run: number | null; after: string | null }>;
  /** Comments that Lucy has not been given yet. */
  comments: (Comment & { key: string; about: Identity | null })[];
}

export function describeComment({ text, at }: Comment): string {
  return at ? `${at.path}:${at.line}: ${text}` : text;
}

export function describeDropped({ title, remarks }: { title: string; remarks: string[] }): string {
  const quoted = remarks.map((text) => `"${text}"`).join(', ');
  return `"${title}" has left the board or has other words now, so what you said about it reaches nobody: ${quoted}`;
}

export function openComments({ comments }: { comments: TrackedComment[] }): TrackedComment[] {
  return comments.filter(({ closedInRound }) => closedInRound === null);
}

export function isDroppedInJournal(feature: Feature, { dropped }: Steering): boolean {
  const known = dropped[feature.key];
  return known !== undefined && isSameFeature(known, feature) && feature.status !== 'completed';
}

/**
 * The board as a run sees it. A dropped feature is cancelled, and what waited for it waits for what it waited for.
 * A requested one goes first, and not after the tasks that happen to stand above it in a list.
 */
export function steered(board: Board, steering: Steering): Board {
  const { requested } = steering;
  if (Object.keys(steering.dropped).length + Object.keys(requested).length === 0) return board;
  const dropped = new Map(
    board.features.filter((feature) => isDroppedInJournal(feature, steering)).map((feature) => [feature.key, feature]),
  );
  const ownDependencies = ({ key, dependencies }: Feature) => {
    const request = requested[key];
    return request ? board.features.flatMap((other) => (other.key === request.after ? other.key : [])) : dependencies;
  };
  const dependenciesOf = (feature: Feature) => {
    const keys = new Set(ownDependencies(feature));
    for (const key of keys) {
      const gone = dropped.get(key);
      for (const inherited of gone ? ownDependencies(gone) : []) keys.add(inherited);
    }
    return [...keys].filter((key) => !dropped.has(key));
  };
  const features = board.features.map((feature) => ({
    ...feature,
    dependencies: dependenciesOf(feature),
    ...(dropped.has(feature.key) && { held: true, cancelled: true }),
    ...(feature.key in requested && { priority: Number.MIN_SAFE_INTEGER }),
  }));
  return { ...board, features };
}
