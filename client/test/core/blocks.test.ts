import { Parser, type Token } from 'marked';
import { expect, it } from 'vitest';
import { lexBlocks } from '../../src/view/blocks.js';

const lines = ['', '', '', 'plain *words*', '# Title', '===', '---', '- item', '  - nested', '1. first', '2. second', '    indented', '```', '> quote', 'a|b', '-|-', '<div>', '- [x] done', 'cr\r', '\ttab'];

it('lexes a growing text as it does the whole', () => {
  let seed = 11;
  const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
  for (let i = 0; i < 150; i++) {
    const text = Array.from({ length: 30 }, () => lines[random(lines.length)]).join('\n');
    let tokens: Token[] = [];
    for (let end = 0; end < text.length; end += 1 + random(12)) tokens = lexBlocks(text.slice(0, end), tokens);
    expect(Parser.parse(lexBlocks(text, tokens)), JSON.stringify(text)).toBe(Parser.parse(lexBlocks(text)));
  }
});

it('keeps the blocks that are settled, unless a definition comes', () => {
  const text = '[a][b]\n\n' + 'words\n\n'.repeat(5);
  const earlier = lexBlocks(text);
  expect(lexBlocks(text + 'more', earlier)[0]).toBe(earlier[0]);
  expect(Parser.parse(lexBlocks(text + '[b]: /there', earlier))).toContain('href="/there"');
});
