# Correction on a prompted generator, which suggests a whole sentence, and on a language model if one is named.
# Each change must pay for itself.
task: correct
keep: [names, numbers, negation, markup, quantities]
terms:
  generator:
    weight: 1
    prompt:
      instruction: Correct the spelling and grammar of the text. Change nothing that is already right.
      ask: "Correct: {source}"
      alone: "Correct the spelling and grammar: {source}"
      cue: "Corrected:"
      examples:
        - source: He dont know were the childs is.
          answer: He doesn't know where the children are.
        - source: The council approved the plan on Monday, officials said.
          answer: The council approved the plan on Monday, officials said.
        - source: in my opinion is importent to have a good informations before make a desicion.
          answer: In my opinion, it is important to have good information before making a decision.
        - source: Many people thinks that travel make you more happier but I am not agree.
          answer: Many people think that travel makes you happier, but I do not agree.
        - source: Her lawyer declined to comment, but a spokesman for the firm called the ruling a setback.
          answer: Her lawyer declined to comment, but a spokesman for the firm called the ruling a setback.
        - source: For example when student go to the univercity they has to living far of their family.
          answer: For example, when students go to university, they have to live far from their families.
  fluency: {weight: 0.5}
  edits: {weight: 0.8, respell: 0, grammar: 1, content: 3.5, first: 7, words: 12, rival: 0}
  length: {weight: 1.5, share: 1}  # or deleting a word would pay just by making the sentence shorter
  misspelt: {weight: 10}
beam: {width: 3, patience: 2, margin: 4, repeats: true}
methods:
  g2lc: {start: suggestion, pooled: true, doubts: 3, steps: 0, places: 2, shortlist: 5, keep: 1, variants: 2, probes: 0, reach: 1, jumps: 0}
  cgmh: {steps: 100, shortlist: 10}
  upsa: {shortlist: 10}
batch: 24
