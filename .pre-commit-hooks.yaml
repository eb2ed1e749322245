# The hooks run the `g2lc` that is on the PATH. An environment of their own would install PyTorch again.
- id: g2lc-check
  name: g2lc check
  description: List where documents break the house style of .g2lc.yaml
  entry: g2lc check
  language: system
  files: &documents \.(md|markdown|mdx|rst|html?|po)$
  require_serial: true
- id: g2lc-fix
  name: g2lc fix
  description: Bring documents under the house style of .g2lc.yaml
  entry: g2lc fix
  language: system
  files: *documents
  require_serial: true
