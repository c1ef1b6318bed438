toc: true
toc-depth: 2
toc-location: left
hide-description: true
reference-location: margin
