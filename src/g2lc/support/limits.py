"""Limits on a request and a run. They lie well above real use, and anything past them is refused at once."""

SOURCE_WORDS = 2_000
SENTENCE_WORDS = 200  # of one sentence of a source; also of a prefix, a suffix, the keywords and `min_words`
TEXT_CHARACTERS = 20_000  # of a source, a prefix or a suffix
DOCUMENT_CHARACTERS = 1_000_000  # of a source to revise
YAML_LINES = 32_000  # of a locale file: its parser counts lines in 16 bits
GLOSSARY_ENTRIES = 100_000
RULES_CHARACTERS = 20_000_000  # of a glossary's file, or a rules file
KEYWORDS = 64
ALTERNATIVES = 32
AVOID = 5_000
PHRASE_CHARACTERS = 200  # of a keyword, and of any one word
N_BEST = 100
STEPS = 100_000
LINE_CHARACTERS = 1_000_000
LONG_LINE_CHARACTERS = 200_000_000  # of a JSON file, and of a result, which may hold a long trace
NESTING = 32
TEXT_NESTING = 64  # of lists, quotations and directives in Markdown and reStructuredText
INLINE_NESTING = 1_000  # of all elements of Markdown, with emphasis and links
LOCALE_NESTING = 100  # of JSON, YAML and the braces of a message
HTML_NESTING = 512  # of open elements
RECIPE_VALUES = 100_000  # with YAML's aliases expanded
EXPANDED_BYTES, EXPANSION = 200_000_000, 200  # a packed file may expand to either this much or this many times its size
REQUEST_BYTES = 8_000_000  # of one request to the service
REQUEST_ROWS = 1_000
ROW_SECONDS = 300  # of work on one row in the service, by default
QUEUE_ROWS = 2_000  # that the service holds at once
