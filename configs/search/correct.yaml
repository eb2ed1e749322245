# Correction on a pretrained model. It suggests a whole sentence, and each change must then pay for itself.
task: correct
models:
  generator: HuggingFaceTB/SmolLM2-360M-Instruct
keep: [names, numbers, negation]
terms:
  generator:
    weight: 1
    prompt:
      instruction: Correct the spelling and grammar of the text. Change nothing that is already right.
      ask: "Correct: {source}"
      alone: "Correct the spelling and grammar: {source}"
      cue: "Corrected:"
      examples:
        - {source: "He dont know were the childs is.", answer: "He doesn't know where the children are."}
        - {source: "The council approved the plan on Monday.", answer: "The council approved the plan on Monday."}
        - {source: "in my opinion , is importent to have a good informations .", answer: "In my opinion , it is important to have good information ."}
        - {source: "Many people thinks that travel make you more happier.", answer: "Many people think that travel makes you happier."}
  fluency: {weight: 0.3}
  edits: {weight: 1, respell: 0, grammar: 1, content: 2}
beam: {width: 2, patience: 3, repeats: true}
methods:
  g2lc: {beam: gbs, steps: 2, places: 3, shortlist: 5, keep: 1, probes: 0, reach: 1, jumps: 0}
  cgmh: {steps: 100, shortlist: 10}
batch: 8
