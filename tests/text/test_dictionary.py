"""The dictionary's files, searched in place, against lemminflect's own reading of them."""

from lemminflect import config
from lemminflect.codecs.InflectionLUCodec import InflectionLUCodec
from lemminflect.codecs.LemmaLUCodec import LemmaLUCodec

from g2lc.text.english.dictionary import lemminflect


def test_every_word_has_the_lemmas_and_the_forms_that_the_library_reads():
    library = lemminflect()
    tables = (
        (library.Lemmatizer()._getLemmaDict(), LemmaLUCodec.load(config.lemma_lu_fn)),
        (library.Inflections()._getInflDict(), InflectionLUCodec.load(config.inflection_lu_fn)),
    )
    for searched, parsed in tables:
        assert not isinstance(searched, dict)
        assert [
            word for word, entry in parsed.items() if list(searched.get(word, {}).items()) != list(entry.items())
        ] == []
        assert searched.get("velmo", {}) == {}
