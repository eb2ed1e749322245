# Tables 1 and 3 of G2LC (Sha 2020), the paraphrase and correction comparisons of CGMH (Miao et al. 2019), and
# ablations of the gradient. Paths are inside DATA. In each stage, all entries are tested against the first.
judge: judge
models:
  news-lm: {kind: lm, data: news, minutes: 10}
  news-backward-lm: {kind: lm, data: news, minutes: 4, config: lm-backward}
  news-chains-lm: {kind: lm, data: news, minutes: 3, config: lm-chains}
  quora-lm: {kind: lm, data: quora, minutes: 4}
  quora-backward-lm: {kind: lm, data: quora, minutes: 3, config: lm-backward}
  recognizer: {kind: recognizer, data: quora, minutes: 7}
  generator: {kind: generator, data: quora, minutes: 5}
  vae: {kind: vae, data: quora, minutes: 3}
  snli-recognizer: {kind: recognizer, data: snli, minutes: 2}
  snli-generator: {kind: generator, data: snli, minutes: 2}
  residual-lstm: {kind: generator, data: quora, minutes: 4, config: generator-residual-lstm}
  vae-svg: {kind: generator, data: quora, minutes: 4, config: generator-vae-svg}
  transformer: {kind: generator, data: quora, minutes: 4, config: generator-transformer}
  dnpg: {kind: generator, data: quora, minutes: 4, config: generator-dnpg}
  rbm: {kind: generator, data: quora, minutes: 2, config: generator-rbm, start: generator, reward: recognizer}
  snli-dnpg: {kind: generator, data: snli, minutes: 1.5, config: generator-dnpg}
  snli-mtl: {kind: generator, data: snli, minutes: 2, config: generator-mtl, domain: quora}

stages:
  keywords:
    title: Keywords to sentence (G2LC, table 1)
    task: keywords
    input: news/keywords.jsonl
    rows: 500
    models: {lm: news-lm}
    entries:
      g2lc-paper: {method: g2lc-paper, published: {nll_by_keywords: 7.02 / 7.46 / 8.01 / 7.76}}
      positions at random: {method: g2lc-paper, config: &random {methods: {g2lc-paper: {positions: random}}}}
      no refinement: {method: g2lc-paper, config: &unrefined {methods: {g2lc-paper: {inner_steps: 0}}}}
      neither: {method: g2lc-paper, config: &neither {methods: {g2lc-paper: {positions: random, inner_steps: 0}}}}
      g2lc-paper mean: {config: {base: keywords-paper-mean, methods: {g2lc-paper: {steps: 100}}}}
      g2lc: {}
      g2lc from the keywords: {config: keywords-bare}
      cgmh:
        method: cgmh
        models: &both-ways {lm: news-lm, backward_lm: news-backward-lm}
        published: {nll_by_keywords: 7.04 / 7.57 / 8.26 / 7.92}
      cgmh authors: {config: keywords-cgmh-authors, models: *both-ways}
      cbs: {method: cbs}
      gbs: {method: gbs, published: {nll_by_keywords: 7.42 / 8.72 / 8.59 / 9.63}}
      dba: {method: dba, published: {nll_by_keywords: 7.41 / 8.58 / 8.54 / 9.25}}
      asyn-bf:
        method: asyn-bf
        models: {lm: news-lm, backward_lm: news-backward-lm}
        published: {nll_by_keywords: "8.30"}
        note: Takes one keyword, so it fails the other rows.
      sep-bf:
        method: sep-bf
        models: {lm: news-chains-lm, backward_lm: news-backward-lm}
        published: {nll_by_keywords: "7.80"}
        note: Takes one keyword, and needs a forward model of its own, so its loss is not shown.

  keywords-equal-time:
    title: Keywords to sentence on one loss, at equal time
    task: keywords
    input: news/keywords.jsonl
    rows: 100
    models: *both-ways
    budget: {seconds: 0.5}
    baselines: []
    entries:
      g2lc: {}
      g2lc from the keywords: {config: keywords-bare}
      g2lc-paper: {method: g2lc-paper}
      cgmh: {method: cgmh, config: {methods: {cgmh: {shortlist: 10}}}}
      upsa: {method: upsa, config: {methods: {upsa: {shortlist: 10}}}}

  paraphrase:
    title: Paraphrase (G2LC, table 3)
    task: paraphrase
    input: quora/search-test.jsonl
    rows: 500
    models: {lm: quora-lm, backward_lm: quora-backward-lm}
    baselines: [copy]
    entries:
      g2lc recognizer: &recognizer
        models: {lm: quora-lm, recognizer: recognizer}
        note: Learns from Quora's pairs.
      g2lc recognizer cross: &recognizer-cross
        models: {lm: quora-lm, recognizer: snli-recognizer}
        config: paraphrase-recognizer-cross
      g2lc generator: &generator
        models: {lm: quora-lm, generator: generator}
        note: Learns from Quora's pairs.
      g2lc generator cross: &generator-cross
        models: {lm: quora-lm, generator: snli-generator}
        config: paraphrase-generator-cross
      g2lc-paper recognizer:
        <<: [&printed {config: paraphrase-paper}, *recognizer]
        published: {ibleu: 14.34, bleu: 20.13}
      g2lc-paper recognizer cross: {<<: [*printed, *recognizer-cross], published: {ibleu: 13.21, bleu: 19.95}}
      g2lc-paper generator: {<<: [*printed, *generator], published: {ibleu: 14.46, bleu: 23.27}}
      g2lc-paper generator cross: {<<: [*printed, *generator-cross], published: {ibleu: 13.44, bleu: 21.68}}
      g2lc-paper mean recognizer: {<<: [&mean {config: paraphrase-paper-mean}, *recognizer], published: {ibleu: 14.34}}
      g2lc-paper mean recognizer cross: {<<: [*mean, *recognizer-cross], published: {ibleu: 13.21}}
      g2lc-paper mean generator: {<<: [*mean, *generator], published: {ibleu: 14.46}}
      g2lc-paper mean generator cross: {<<: [*mean, *generator-cross], published: {ibleu: 13.44}}
      g2lc-paper mean recognizer 100 steps:
        <<: [&long {config: {base: paraphrase-paper-mean, methods: {g2lc-paper: {steps: 100}}}}, *recognizer]
      g2lc-paper mean generator 100 steps: {<<: [*long, *generator]}
      beam:
        <<: &supervised {method: beam, config: {keep: [kind]}}
        models: {generator: generator}
        published: {ibleu: 16.79, bleu: 22.65}
        note: The pointer-generator. It and the next five learn from Quora's pairs, and keep no names or numbers.
      residual LSTM: {<<: *supervised, models: {generator: residual-lstm}, published: {ibleu: 12.67, bleu: 17.57}}
      VAE-SVG-eq: {<<: *supervised, models: {generator: vae-svg}, published: {ibleu: 15.17, bleu: 20.04}}
      Transformer: {<<: *supervised, models: {generator: transformer}, published: {ibleu: 16.25, bleu: 21.73}}
      DNPG: {<<: *supervised, models: {generator: dnpg}, published: {ibleu: 18.01, bleu: 25.03}}
      RbM: {<<: *supervised, models: {generator: rbm}}
      pointer-generator cross: {<<: *supervised, models: {generator: snli-generator}, published: {ibleu: 5.04, bleu: 6.96}}
      shallow fusion:
        config: paraphrase-shallow-fusion
        models: {lm: quora-lm, generator: snli-generator}
        published: {ibleu: 6.04, bleu: 7.95}
      MTL: {<<: *supervised, models: {generator: snli-mtl}, published: {ibleu: 4.90, bleu: 6.37}}
      DNPG cross: {<<: *supervised, models: {generator: snli-dnpg}, published: {ibleu: 10.39, bleu: 16.98}}
      cgmh authors: {config: paraphrase-cgmh-authors, published: {ibleu: 9.94, bleu: 15.73}}
      cgmh: {config: paraphrase-cgmh-tuned, published: {ibleu: 9.94, bleu: 15.73}}
      upsa: {config: paraphrase-upsa-tuned, published: {ibleu: 12.02, bleu: 18.18}}
      vae:
        method: vae
        models: {lm: quora-lm, generator: vae}
        published: {ibleu: 8.16, bleu: 13.96}

  ablation-recognizer: &ablation
    title: The gradient in Algorithm 1, on mean losses with the recognizer
    task: paraphrase
    input: quora/search-test.jsonl
    rows: 500
    models: {lm: quora-lm, recognizer: recognizer}
    config: paraphrase-paper-mean
    baselines: [copy]
    entries:
      g2lc-paper: {}
      positions at random: {config: *random}
      no refinement: {config: *unrefined}
      neither: {config: *neither}

  ablation-generator:
    <<: *ablation
    title: The gradient in Algorithm 1, on mean losses with the generator
    models: {lm: quora-lm, generator: generator}

  same-loss:
    title: Paraphrase by three searchers on one loss, at equal time
    task: paraphrase
    input: quora/search-test.jsonl
    rows: 100
    models: {lm: quora-lm, backward_lm: quora-backward-lm, recognizer: recognizer}
    config: {methods: {cgmh: {shortlist: 10}, upsa: {shortlist: 10}}}
    budget: {seconds: 0.8}
    baselines: [copy]
    entries:
      g2lc: {}
      cgmh: {method: cgmh}
      upsa: {method: upsa}

  cgmh-paraphrase:
    title: CGMH's constraints for paraphrase
    task: paraphrase
    input: quora/search-test.jsonl
    rows: 300
    models: {lm: quora-lm, backward_lm: quora-backward-lm}
    baselines: [copy]
    entries:
      none: {config: paraphrase-cgmh}
      KW: {config: paraphrase-cgmh-kw}
      KW + WVA: {config: paraphrase-cgmh-wva}
      KW + WVM: {config: paraphrase-cgmh-wvm}
      KW + ST: {config: paraphrase-cgmh-st, rows: 100}

  correction:
    title: Correction on the LSTM (CGMH's comparison)
    task: correct
    input: jfleg/dev.jsonl
    skip: 377
    models: {lm: news-lm, backward_lm: news-backward-lm}
    entries:
      g2lc: {}
      cgmh authors: {config: correct-cgmh-authors, rows: 300}
      cgmh: {config: correct-cgmh, rows: 100}
      cgmh WMA: {config: correct-cgmh-wma, rows: 100}
      cgmh on our loss: {method: cgmh, rows: 100}

  gradient-lstm:
    title: The gradient on the LSTM, at equal time and at 5 steps
    task: keywords
    input: news/keywords.jsonl
    rows: 120
    models: {lm: news-lm}
    config: keywords-bare
    budget: {seconds: 0.3}
    at_step: 5
    baselines: []
    entries:
      g2lc: {}
      places by gradient: &by-gradient {config: {methods: {g2lc: {by_gradient: 1, by_surprise: 0}}}}
      places by surprise: &by-surprise {config: {methods: {g2lc: {by_gradient: 0, by_surprise: 1}}}}
      places at random: &at-random {config: {methods: {g2lc: {by_gradient: 0, by_surprise: 0}}}}
      words without gradient: &unranked {config: {methods: {g2lc: {probes: 0}}}}
      no gradient at all: &free {config: gradient-free}
      start from a beam: {config: {methods: {g2lc: {start: beam}}}}

  gradient-recognizer:
    title: The gradient under the recognizer, at equal time and at 1 step
    task: paraphrase
    input: quora/search-test.jsonl
    rows: 100
    models: {lm: quora-lm, recognizer: recognizer}
    budget: {seconds: 0.6}
    at_step: 1
    baselines: []
    entries:
      g2lc: {}
      places by gradient: *by-gradient
      places by surprise: *by-surprise
      places at random: *at-random
      words without gradient: *unranked
      no gradient at all: *free

  gradient-pretrained:
    title: The gradient on a pretrained model under a classifier, at equal time and at 2 steps
    task: keywords
    input: news/keywords.jsonl
    rows: 24
    models: {lm: distilbert/distilgpt2}
    config:
      terms:
        classifier: {model: distilbert/distilbert-base-uncased-finetuned-sst-2-english, label: positive, weight: 6}
      beam: {width: 4, finalists: 2}
      methods:
        g2lc: {beam: dba, by_gradient: 1, places: 2, shortlist: 200, probes: 4}
    budget: {seconds: 4}
    at_step: 2
    baselines: []
    entries:
      g2lc: {}
      places by surprise: *by-surprise
      places at random: *at-random
      words without gradient: *unranked
      no gradient at all: *free
