/** It uses only the reader's own fonts, and follows their choice of light or dark. */
export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f5f1; --card: #fff; --inset: #f6f6f4; --rule: #e0ded7; --text: #1f2126; --muted: #5d616b;
  --good: #17703a; --bad: #b3261e; --warning: #855700; --open: #2b57b8;
  --added: #edf8ef; --removed: #fdeeec; --flagged: #fff3d1;
  --keyword: #8b2fa8; --string: #0b6660; --number: #9a4a00; --name: #2b57b8;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
  --pad: clamp(.9rem, 3.5vw, 2rem);
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #14151a; --card: #1d1f26; --inset: #17181e; --rule: #343743; --text: #e4e6ec; --muted: #a3a8b6;
    --good: #7ed69a; --bad: #ff9a90; --warning: #f0c66b; --open: #96b6ff;
    --added: #1b2a23; --removed: #331f21; --flagged: #39301a;
    --keyword: #dda6f5; --string: #82d8cb; --number: #f5b27a; --name: #96b6ff;
  }
}
* { box-sizing: border-box; margin: 0; min-width: 0 }
html { -webkit-text-size-adjust: 100% }
body {
  background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 1rem/1.5 system-ui, -apple-system, "Segoe UI", Roboto, Inter, sans-serif;
}
main { display: grid; gap: 2rem; max-width: 68rem; margin: auto; padding: var(--pad) clamp(.6rem, 3vw, 2rem) 3rem }
h1 { font-size: clamp(1.8rem, 5vw, 2.4rem); line-height: 1.15; letter-spacing: -.02em }
h2 { margin-bottom: .6rem; font-size: 1.3rem; line-height: 1.25; letter-spacing: -.01em }
h3 { margin: 1.8rem 0 .6rem; color: var(--muted); font-size: .78rem; letter-spacing: .07em; text-transform: uppercase }
a { color: var(--open); text-underline-offset: .15em }
ol, ul { padding: 0; list-style: none }
code, pre { font-family: var(--mono); font-size: .85em }
p code, dd code, .facts code { padding: .1em .3em; border-radius: 4px; background: #8882 }
pre { max-height: 18rem; margin-top: .3rem; overflow: auto; white-space: pre-wrap }
summary { cursor: pointer }
.good, .mark.run { color: var(--good) }
.bad, .mark.not_run { color: var(--bad) }
.warning, .mark.unnoticed_break { color: var(--warning) }
.open { color: var(--open) }
.muted, .eyebrow, .legend, .omission { color: var(--muted); font-size: .875rem }
.eyebrow { margin-bottom: .2rem }
.lines { white-space: pre-line }
.verdict { display: inline-block }
.verdict::first-letter { text-transform: uppercase }
.omission, .advice { margin-top: .6rem }
.omission { font-style: italic }
.facts { padding-left: 1.1rem; list-style: disc; font-size: .925rem }
.facts li { margin-top: .2rem }

article, .rows, .figures li { border: 1px solid var(--rule); border-radius: 12px; background: var(--card) }
article { padding: var(--pad) }
article > header { margin-bottom: .8rem }
.figures { display: grid; grid-template-columns: repeat(4, 1fr); gap: .6rem; margin-top: 1.2rem }
.figures li { padding: .7rem 1rem }
.figures b { display: block; font-size: 1.6rem; line-height: 1.3 }
.figures small { color: var(--muted); font-size: 1rem; font-weight: 400 }
.count { padding: .1em .6em; border-radius: 1em; background: var(--flagged); color: var(--warning); font-size: .9rem; vertical-align: .15em }
.signed { display: grid; grid-template-columns: auto 1fr; gap: .7rem }
.sign { width: 1.5rem; height: 1.5rem; border: 1.5px solid; border-radius: 50%; font: 700 .8rem/1.35rem system-ui, sans-serif; text-align: center }
.rows > li { padding: .8rem 1rem }
.rows > li + li { border-top: 1px solid var(--rule) }
.entry { display: flex; flex-wrap: wrap; justify-content: space-between; align-items: baseline; gap: 0 1rem }
.entry a { font-size: .875rem }
nav a { color: inherit; text-decoration: none }
nav a:hover b { text-decoration: underline }

.reading { margin-top: .4rem; padding: .2rem 0 .2rem .9rem; border-left: 3px solid var(--open) }
.reading dl { display: grid; grid-template-columns: auto 1fr; gap: .1rem .8rem; margin: .3rem 0 }
.reading dt { color: var(--open); font-weight: 700 }
.criterion { display: grid; grid-template-columns: 2fr 3fr; gap: .5rem 1.5rem; padding: .8rem 0; border-top: 1px solid var(--rule) }
.criterion > :only-child { grid-column: 1 / -1 }
.check { padding: .7rem .9rem; border: 1px solid var(--rule); border-radius: 8px; background: var(--inset); font-size: .925rem }
.check + .check, .check > * + * { margin-top: .5rem }
.check summary, .more summary { color: var(--muted); font-size: .875rem }
.more summary { padding-top: .5rem }
figure { max-height: 32rem; overflow: auto; border: 1px solid var(--rule); border-radius: 6px }
img { display: block; max-width: 100%; cursor: zoom-in }
figure:focus img { max-width: none; cursor: auto }
.tests { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(20rem, 100%), 1fr)); gap: .8rem 1.5rem }

.legend { display: flex; flex-wrap: wrap; gap: 0 1.2rem }
.file { margin-top: .6rem; overflow: hidden; border: 1px solid var(--rule); border-radius: 8px }
.file summary { padding: .55rem .8rem; background: var(--inset) }
.file .omission { margin: .5rem .8rem }
.path { font-weight: 700 }
.counts { float: right; margin-left: .8rem; font-size: .85rem; line-height: 1.5rem }
.counts b { margin-right: .5rem }
.excerpt { margin-top: .4rem; overflow: hidden; border-radius: 4px }
.hunk { clear: both; border-top: 1px solid var(--rule) }
.hunk + .hunk { border-top: 4px double var(--rule) }
.line { display: grid; grid-template-columns: 5.5ch 2.5ch 2ch 1fr; font: .8rem/1.6 var(--mono); scroll-margin-top: 30vh }
.line > span { color: var(--muted); user-select: none }
.line > :first-child { text-align: right; white-space: nowrap }
.line > b { text-align: center; user-select: none }
.line code { padding-right: .5rem; font: inherit; white-space: pre-wrap; tab-size: 4 }
.line i { font-style: normal }
.line.added { background: var(--added) }
.line.removed { background: var(--removed) }
.line.not_run, .line.unnoticed_break { background: var(--flagged); box-shadow: inset 4px 0 var(--warning) }
.line:target { outline: 2px solid var(--open); outline-offset: -2px }
.note { padding: .4rem .8rem; border-left: 4px solid var(--warning); background: var(--card); font-size: .875rem }
.keyword { color: var(--keyword) }
.string { color: var(--string) }
.number { color: var(--number) }
.name { color: var(--name) }
.comment { color: var(--muted) }

@media (max-width: 44rem) {
  .figures { grid-template-columns: 1fr 1fr }
  .figures li { line-height: 1.2 }
  .criterion { grid-template-columns: 1fr }
  .entry { flex-direction: column }
  .file { margin-inline: calc(-1 * var(--pad)); border-inline: 0; border-radius: 0 }
  .file + .file { margin-top: -1px }
  .line { grid-template-columns: 4.5ch 2ch 2ch 1fr; font-size: .72rem }
}
`;
