# The style of these docs. `make lint` checks it, and `g2lc fix .` corrects what breaks it.
glossary:
  behavior: behaviour
  color: colour
  labeled: labelled
  e.g.: such as
  in order to: to
  utilise: use
avoid: [easily, obviously, please, simply, very]
inflect: true
include: [/*.md, docs/**/*.md]
