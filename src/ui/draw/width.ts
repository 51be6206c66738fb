// `string-width`, with a short cut for text in which every character takes one cell. Loading that package takes
// longer than starting Node, for its emoji pattern, so the UI's bundle gives this module to whatever asks for it.
import type plainWidth from 'string-width';
import { NARROW } from '../../views/narrow.js';

const STYLES = /\x1b\[[\d;]*m/g;

export default function stringWidth(text: string): number {
  if (NARROW.test(text)) return text.length;
  const unstyled = text.replace(STYLES, '');
  if (NARROW.test(unstyled)) return unstyled.length;
  return (require('string-width') as { default: typeof plainWidth }).default(text);
}
