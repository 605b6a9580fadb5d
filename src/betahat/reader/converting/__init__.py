"""Word, Typst and HTML as Markdown, through pandoc."""
