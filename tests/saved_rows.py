"""Three requests, laid out in each way that people and programs lay them out."""

import json

CSV = 'id,keywords,max_words\n1,"café, central bank",8\n2,"NA, null",\n3,"$1,250, it’s",12\n'
TSV = "id\tkeywords\tmax_words\n1\tcafé, central bank\t8\n2\tNA, null\t\n3\t$1,250, it’s\t12\n"
OBJECTS = [
    {"keywords": ["café", "central bank"], "max_words": 8},
    {"keywords": "NA, null", "max_words": None},
    {"keywords": ["$1,250", "it’s"], "max_words": "12"},
]
JSONL = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in OBJECTS)
LAYOUTS = {
    "plain.csv": CSV,
    "plain.tsv": TSV,
    "excel-unicode.txt": TSV,
    "no-extension": CSV,
    "semicolons.csv": 'id;keywords;max_words\n1;café, central bank;8\n2;"NA, null";\n3;$1,250, it’s;12,0\n',
    "title.csv": "Keywords for May,,\n,,\nsep=,\n" + CSV,
    "headers.csv": CSV.replace("id,keywords,max_words", "ID, Keywords ,Max Words"),
    "blank-rows.csv": CSV.replace("\n2", "\n\n,,\n  \n2") + "\n\n",
    "repeated-header.csv": CSV.replace("\n2", "\nid,keywords,max_words\n2"),
    "curly.csv": CSV.replace(',"', ",“").replace('",', "”,"),
    "short-and-long-rows.csv": CSV.replace('null",', 'null"').replace(",12", ",12,,"),
    "line-in-cell.csv": CSV.replace("café, ", "café\n"),
    "stray-quotes.tsv": TSV.replace("1\tcafé", '"1\tcafé').replace("3\t$", '3"\t$'),
    "from-r.csv": CSV.replace('null",', 'null",NA').replace(",12", ",1.2E+01"),
    "pandas.csv": CSV.replace('"café, central bank",8', "\"['café', 'central bank']\",8.0"),
    "plain.jsonl": JSONL,
    "blank-lines.jsonl": "\n" + JSONL.replace("\n", "\n\n"),
    "curly.jsonl": JSONL.replace('{"keywords": "NA, null", "max_words"', "{“keywords”: “NA, null”, “max_words”"),
    "lines.json": JSONL,
    "unnamed": JSONL,
    "array.json": json.dumps(OBJECTS, indent=2),
    "array.jsonl": json.dumps(OBJECTS),
    "wrapped.json": json.dumps({"title": "May", "rows": OBJECTS}),
}
