import { invalid } from '../util/errors.js';
import { quote } from '../util/text.js';

/** As in Mesos, every unit is a power of 1024. */
const MEGABYTES: Record<string, number> = { b: 2 ** -20, k: 2 ** -10, m: 1, g: 2 ** 10, t: 2 ** 20 };

/** Reads `512`, `512M`, `2GB` or `2Gi`. A bare number is megabytes. */
export function parseMegabytes(text: string): number {
  const match = /^(\d{1,12}(?:\.\d+)?|\.\d+)\s*(?:(b)|([kmgt])i?b?)?$/.exec(text.trim().toLowerCase());
  if (!match) throw invalid(`${quote(text)} is not a size. Write megabytes, or add a unit: 512M, 2GB, 2Gi.`);
  return Number(match[1]) * (MEGABYTES[match[2] ?? match[3] ?? 'm'] ?? 1);
}

export function formatMegabytes(megabytes: number): string {
  if (megabytes < 1024) return `${Number(megabytes.toFixed(3))} MB`;
  const [unit, size] = megabytes < 2 ** 20 ? ['GB', 2 ** 10] : ['TB', 2 ** 20];
  return `${Number((megabytes / size).toFixed(2))} ${unit}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  if (bytes < 2 ** 20) return `${Number((bytes / 1024).toFixed(1))} KB`;
  return formatMegabytes(Number((bytes / 2 ** 20).toFixed(1)));
}
