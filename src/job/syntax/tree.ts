// A parsed job file, the same for JSON and YAML, in which every value knows its line.

export const MAX_DEPTH = 64;

export interface TreeNode {
  line: number;
  value: string | number | boolean | null | TreeNode[] | Map<string, TreeNode>;
  /** A single value as it was typed, so that `1.10` and `007` can stay text. */
  source?: string;
}

/** The reader puts the file's name in front. */
export class FileError extends Error {
  constructor(
    readonly line: number,
    message: string,
  ) {
    super(message);
  }
}

export const tooDeep = (line: number): FileError =>
  new FileError(line, `The file is nested more than ${MAX_DEPTH} deep.`);
