export const DISK_SOURCE = [
  '--disk-source <source>',
  "path, mount, or a disk's root folder (default: the disk that holds the sandboxes)",
] as const;
