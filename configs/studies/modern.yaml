# G2LC and its rivals on the default model, under one loss and at equal time, sized for two cores. It trains nothing.
# Paths are inside DATA. In each stage, all entries are tested against the first.
judged_by: panel
stages:
  keywords: &stage
    title: Keywords to sentence on the default model
    task: keywords
    input: news/keywords.jsonl
    skip: 1500  # the first half is for tuning
    rows: 40
    budget: {seconds: 4}
    baselines: [references]
    entries: &entries
      g2lc: {}
      sampling: {method: sampling}
      dba: {method: dba, config: {beam: {width: 12, finalists: 6}}}  # it runs once, so it is made wider to use its time
      cgmh from our draft: {method: cgmh, config: {methods: {cgmh: {start: suggestion, shortlist: 3}}}}
      cgmh: {method: cgmh, config: {methods: {cgmh: {shortlist: 3}}}}  # on validation rows, more steps beat more words
      upsa: {method: upsa, config: {methods: {upsa: {shortlist: 3}}}}
      g2lc-paper: {method: g2lc-paper}

  paraphrase:
    <<: *stage
    title: Paraphrase on the default model
    task: paraphrase
    input: quora/search-test.jsonl
    skip: 0
    baselines: [copy]
    entries:
      <<: *entries
      gradient repair: {config: {methods: {g2lc: {start: [suggestion, repair, repair, samples, beam]}}}}

  repairs:
    <<: *stage
    title: Open repairs on the default model
    task: revise
    repairs: true
    baselines: []
