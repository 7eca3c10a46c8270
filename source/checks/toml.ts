import { parse, TomlError } from 'smol-toml';
import { z } from 'zod';

const tableSchema = z.record(z.string(), z.unknown());

/** The table at a dotted name such as `tool.poetry`. Null if it is missing, or the file is broken: its tool says how. */
export function tomlTable(text: string, name: string): Record<string, unknown> | null {
  try {
    let table: Record<string, unknown> | undefined = parse(text);
    for (const key of name.split('.')) table = tableSchema.safeParse(table?.[key]).data;
    return table ?? null;
  } catch (error) {
    if (error instanceof TomlError) return null;
    throw error;
  }
}
