project:
  type: website
  # Without its leading slash, a pattern would match in every subfolder too.
  render: [/*.qmd, /*/index.qmd, /posts/*/index.ipynb, /posts/*/index.qmd]
  pre-render: python -m scripts.before_render
  post-render: python -m scripts.after_render
  resources:
    # The preview watches resources, so saving any source file renders the page again.
    - /src/**/*.py
    - /posts/*/generated/**
    - "!/posts/_*/**"
    - /assets/fonts/*.woff2
    - /assets/*.js

website:
  title: The Perceptron
  description: The perceptron explained, proved and tested, with code that is checked.
  site-url: http://localhost # scripts/addresses.py supplies the real one
  favicon: assets/favicon.svg
  open-graph: true
  twitter-card:
    card-style: summary_large_image
  search:
    type: overlay
  navbar:
    collapse: false
    pinned: true # the theme lets it scroll away, so it needs no script to hide it
  page-footer:
    left: Every post is re-run and checked.

bibliography: references.bib
link-citations: true
shortcodes: [assets/explorer/explorer.lua]
filters:
  - at: post-render
    path: assets/page.lua

# Posts are run by scripts/, and only rendered by Quarto.
engines:
  - path: scripts/engine.js

format:
  html:
    theme: [assets/theme.scss]
    css: assets/fonts.css
    highlight-style: arrow
    html-math-method: mathml
    code-copy: true
    code-summary: Drawing code
    anchor-sections: false
    citations-hover: false
    crossrefs-hover: false
    footnotes-hover: false
    grid:
      sidebar-width: 210px
      body-width: 820px
      margin-width: 240px
      gutter-width: 1.3rem
