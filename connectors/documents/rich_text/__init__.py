"""OpenDocument text and RTF, which anydoc parses and the web page reader then reads, and what is called `.doc`.

anydoc resolves styles, numbers and tables, but keeps only bold, italic and strike-through of a run's look, and only
footnotes of what stands beside the text. So each file is first rewritten in those terms:

- italic means a superscript, and bold means hidden text. The file's own italic and bold are dropped;
- a tracked deletion is struck through;
- a comment, header or footer is a footnote that starts with `ASIDE`.
"""

ASIDE = "\ue000"
