export interface DiskChoice {
  /** `path`, `mount`, or a disk's root folder. By default, the disk that holds the agent's sandboxes. */
  diskSource?: string;
}

export interface VolumeChoice extends DiskChoice {
  /** Whether several tasks may use the volume at once. */
  shared?: boolean;
}
