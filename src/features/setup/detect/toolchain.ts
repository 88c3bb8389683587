/** A folder of the project, as a fresh checkout of it would be: ignored files are not there. */
export interface Folder {
  /** Relative to this folder. */
  files: string[];
  has(file: string): boolean;
  /** Empty for a file that is not there. */
  read(file: string): string;
}

export interface SetupCommand {
  run: string;
  /** Given only for a pure install: the result of a build could go stale while these stay the same. */
  inputs?: string[];
}

/** How one language's part of a project is installed and checked. */
export interface Toolchain {
  name: string;
  setup?: SetupCommand;
  gates: string[];
  /** The files that it was recognised by, which a review cannot do without. */
  manifests: string[];
}
