/** The top level of a project, as a detector sees it. */
export interface ProjectFolder {
  root: string;
  names: string[];
  /** Whether any of these is there. */
  has(...names: string[]): boolean;
  /** Empty if there is no such file. */
  read(name: string): string;
}

export interface Toolchain {
  name: string;
  setup: string | null;
  /** Commands by gate name, in the order to run them. */
  gates: Record<string, string>;
}
