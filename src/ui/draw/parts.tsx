// The small components that the screen is made of.
import { Box, Text } from 'ink';
import { createContext, use, type ReactElement } from 'react';
import { cutLine, spread, type Line, type Span } from './text.js';
import { paletteOf, THEMES, type Shade } from './theme.js';

export const ThemeContext = createContext(paletteOf(THEMES.default));
export const WidthContext = createContext(80);

const hueOf = (colour: string | undefined): string | undefined =>
  colour === 'default' || colour === 'dim' || colour === 'bold' ? undefined : colour;

function Styled({ text, shade, bold, inverse, look }: Span): ReactElement {
  const colour = shade && use(ThemeContext)[shade];
  return (
    <Text
      color={hueOf(colour)}
      dimColor={colour === 'dim'}
      bold={bold || colour === 'bold'}
      inverse={inverse}
      {...look}
    >
      {text}
    </Text>
  );
}

/** One line, cut to fit. */
export function TextLine({ line }: { line: Line }): ReactElement {
  const spans = cutLine(line, use(WidthContext));
  return (
    <Box height={1}>
      <Text>
        {spans.map((part, index) =>
          part.shade || part.bold || part.inverse || part.look ? <Styled key={index} {...part} /> : part.text,
        )}
      </Text>
    </Box>
  );
}

interface BarProps {
  left: Line;
  right?: Line;
  /** The character, and the style, of what lies between. */
  fill?: Span;
}

/** A line as wide as the screen. */
export function Bar({ left, right = [], fill = { text: ' ' } }: BarProps): ReactElement {
  return <TextLine line={spread(left, right, fill, use(WidthContext))} />;
}

/** News that must not be missed. */
export function Banner({ left, right, shade }: { left: Line; right: Line; shade: Shade }): ReactElement {
  const loud = (part: Span): Span => ({ ...part, shade, inverse: true });
  const space = { text: ' ' };
  return <Bar left={[space, ...left].map(loud)} right={[space, ...right, space].map(loud)} fill={loud(space)} />;
}

/** The border and the padding of a `Frame`, both sides together. */
export const FRAME_INSET = 4;

type FrameProps = { shade: Shade } & ({ title: string } | { line: Line } | { end: true });

/** One line of a dialog's box. Each is drawn by itself, so that typing redraws only the field. */
export function Frame(props: FrameProps): ReactElement {
  const edge = (text: string): Span => ({ text, shade: props.shade });
  if ('title' in props) {
    return <Bar left={[edge('╭─'), { text: ` ${props.title} `, bold: true }]} right={[edge('─╮')]} fill={edge('─')} />;
  }
  if ('end' in props) return <Bar left={[edge('╰')]} right={[edge('╯')]} fill={edge('─')} />;
  return <Bar left={[edge('│ '), ...props.line]} right={[edge(' │')]} />;
}
