import { Lexer, type Token } from 'marked';

/** New text can change this many blocks before it: a list, a blank line, and what turns out to be its next item. */
const unsettled = 4;

const source = (tokens: Token[]) => tokens.map(({ raw }) => raw).join('');

/** Lexes Markdown. Given the blocks of an earlier part of the same text, it reads only the end again. */
export function lexBlocks(text: string, earlier: Token[] = []): Token[] {
  if (/^ *(> *){50}/m.test(text)) throw new RangeError('pageact: the quotes are nested too deep to lay out');
  // A definition changes the links of blocks before it.
  const continues = !text.includes(']:') && text.startsWith(source(earlier).trimEnd());
  const kept = continues ? earlier.slice(0, earlier.slice(0, -unsettled).findLastIndex(({ type }) => type === 'space') + 1) : [];
  return [...kept, ...Lexer.lex(text.slice(source(kept).length), { gfm: true, breaks: true })];
}
