/** What a confined program may do. Paths are absolute, with no links in them, and cover all that is beneath them. */
export interface Rules {
  /** It may read these too, even where they lie in `hide` or hold some of it. */
  write: string[];
  /** The exceptions to `hide`. */
  read: string[];
  /** It may read everything else. */
  hide: string[];
  /** Null leaves the network open. Otherwise it may connect only to these ports, and to ephemeral ones that are free. */
  ports: number[] | null;
}

/** A program with its arguments, and its whole environment. */
export interface Invocation {
  program: string;
  args: string[];
  env: Record<string, string>;
}

/** A program in the sandbox finds the sandbox's name in this variable, such as `landlock-6`. */
export const SANDBOX_VARIABLE = 'HARNESS_SANDBOX';
/** The launcher prints this, and then the error's code, when the program itself cannot be started. */
export const CANNOT_START = 'The sandbox cannot start the program: ';
