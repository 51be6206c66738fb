/** What `--format` takes. */
export const FORMATS = ['mesos-ts', 'marathon', 'pod', 'metronome', 'chronos', 'compose'] as const;

export type Format = (typeof FORMATS)[number];
