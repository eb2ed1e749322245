# MTL (Domhan and Hieber 2017): SNLI's entailments, and Quora's questions for the decoder's language model.
shape: {architecture: mtl}
data: {source: corpora/snli}
domain: corpora/quora
