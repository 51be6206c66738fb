export interface LogLine {
  /** Where it starts in its log, in bytes. */
  offset: number;
  /** Without its line end. It is not yet printable. */
  text: string;
  /** The same without what Mesos put into the log. Undefined if it is all Mesos's. */
  own: string | undefined;
  /** Whether it is too long, and the next line is the rest of it. */
  isCut: boolean;
  /** Set if the log ended within the line, which may still grow: where it ended. */
  openAt: number | undefined;
}
