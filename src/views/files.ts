// What a sandbox holds, for `ls` and the UI's browser.
import { formatBytes } from '../mesos/sizes.js';
import type { Column } from './columns.js';

export interface Entry {
  name: string;
  /** Counted from the sandbox. */
  path: string;
  type: 'file' | 'folder' | 'link' | 'other';
  /** In bytes. */
  size: number;
  /** In octal, such as `644`. */
  mode: string;
  owner: string | null;
  group: string | null;
  modified_at: string | null;
}

const TYPE_LETTERS = { file: '-', folder: 'd', link: 'l', other: '?' };

const permissions = ({ type, mode }: Entry): string =>
  TYPE_LETTERS[type] +
  'rwxrwxrwx'.replace(/./g, (letter, at: number) => (parseInt(mode, 8) & (0o400 >> at) ? letter : '-'));

export const FILE_COLUMNS: Column<Entry>[] = [
  { key: 'name', text: ({ name, type }) => (type === 'folder' ? `${name}/` : name) },
  { key: 'size', text: ({ size }) => formatBytes(size), plain: ({ size }) => String(size), alignRight: true },
  { key: 'mode', text: permissions, dropRank: 1 },
  { key: 'owner', text: ({ owner }) => owner ?? '', dropRank: 2 },
  { key: 'modified', text: ({ modified_at }) => modified_at?.replace(/\.\d+Z$/, 'Z') ?? '' },
];

/** A task's name or id as the name of a file or a folder of ours. */
export const asFileName = (text: string): string => text.replace(/^[.-]|[^\p{L}\p{N}_.-]/gu, '_') || '_';
