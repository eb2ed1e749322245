# Paraphrase on pretrained models. Two generators write and judge: the first is better at statements, and the second
# at questions. The weightier writes first, and the other only if that goes badly. An entailment model guards the meaning.
task: paraphrase
models:
  generator: HuggingFaceTB/SmolLM2-360M-Instruct
  recognizer: cross-encoder/nli-deberta-v3-xsmall
precision: auto
keep: [names, numbers, rare, negation, kind, markup, quantities]
terms:
  generator:
    weight: 1
    for_questions: 0.4
    prompt: &prompt
      instruction: Rewrite the text in different words. Keep every detail of its meaning, and never answer it.
      ask: "Rewrite: {source}"
      alone: "Rewrite the sentence using different words: {source}"
      question: "Paraphrase the question below. The new question must retain the meaning of the original question.\n\n{source}"
      cue: "Rewritten:"
      examples:
        - {source: "How do I get better at chess?", answer: "How can I improve at chess?"}
        - {source: "The shop is not open on Sundays.", answer: "On Sundays the shop does not open."}
        - {source: "Which laptop should I buy for under $500?", answer: "What laptop should I get for less than $500?"}
        - {source: "We sold the car because it kept breaking down.", answer: "The car kept breaking down, so we sold it."}
        - {source: "What are some good ways to save money as a student?", answer: "What are the best ways for a student to save money?"}
        - {source: "Call the doctor right away if the pain gets worse.", answer: "If the pain gets worse, call the doctor immediately."}
    options:
      instruction: Say the text in another way. Keep every detail of its meaning, copy the words to keep exactly, and never answer it.
      ask: "Text: {source}\nKeep: {keywords}"
      examples:
        - {source: "Turn the heating down to 18 degrees at night.", keywords: "heating, 18 degrees", answer: "At night, lower the heating to 18 degrees."}
        - {source: "order two large pizzas from Gino for tonight", keywords: "two, Gino, tonight", answer: "Could you get me two large pizzas from Gino tonight?"}
        - {source: "We sold the car because it kept breaking down.", keywords: "", answer: "The car kept breaking down, so we sold it."}
        - {source: "how long is the drive to Leeds", keywords: "drive, Leeds", answer: "Tell me how much time the drive to Leeds takes."}
        - {source: "send Maya the file Notes From June", keywords: "Maya, file, Notes From June", answer: "I'd like Maya to get the file Notes From June."}
  second:
    kind: generator
    weight: 0.25
    for_questions: 1
    model: google/flan-t5-base
    prompt: *prompt
  fluency: {weight: 0.3}
  recognizer: {weight: 7, for_questions: 5, guard: 0.4}
  overlap: {weight: 7, free: 0.5, unchanged: 4, articles: 0.3}
  dropped: {weight: 2.3, added: 0.3}
  length: {weight: 2, share: 0.85}
  question: {weight: 15}
  person: {weight: 5}
  repetition: {weight: 4, words: 0.5}
beam: {width: 5, patience: 2, margin: 5, finalists: 4, fresh: 0.1, fresh_questions: 0.03}
methods:
  g2lc: {beam: dba, samples: 7, steps: 1, places: 2, shortlist: 10, keep: 1, variants: 1, probes: 0, reach: 0, one_writer: 16, enough: 20}
  cgmh: {steps: 100, shortlist: 10}
  upsa: {shortlist: 10}
batch: 16
