"""Index a corpus and search it with SQLite's own FTS5 and bm25().

Usage: fts5.py DB CORPUS QUERIES RUN DEPTH SETTINGS [QRELS]

The queries, or those of them that QRELS judges, are searched once for each title
weight from 1 to SETTINGS. RUN gets the last search's hits.
"""

import gzip
import json
import re
import sqlite3
import sys
from collections.abc import Iterator
from pathlib import Path


def records(path: str) -> Iterator[dict[str, str]]:
    with gzip.open(path, "rb") if path.endswith(".gz") else open(path, "rb") as lines:
        for line in lines:
            yield json.loads(line)


def main(
    db_path: str,
    corpus: str,
    queries: str,
    run: str,
    depth: str,
    settings: str,
    qrels: str = "",
) -> None:
    Path(db_path).unlink(missing_ok=True)
    db = sqlite3.connect(db_path)
    db.execute("CREATE VIRTUAL TABLE docs USING fts5(title, text, tokenize='porter unicode61')")
    ids: list[str] = []
    with db:
        for doc in records(corpus):
            db.execute("INSERT INTO docs VALUES (?, ?)", (doc.get("title"), doc["text"]))
            ids.append(doc["_id"])

    texts = {query["_id"]: query["text"] for query in records(queries)}
    if qrels:
        judged = {line.split()[0] for line in Path(qrels).read_text().splitlines()}
        texts = {query: text for query, text in texts.items() if query in judged}
    for weight in range(1, int(settings) + 1):
        with open(run, "w") as out:
            for query, text in texts.items():
                words = dict.fromkeys(re.findall(r"[^\W_]+", text.lower()))
                hits = db.execute(
                    "SELECT rowid, bm25(docs, ?, 1) AS score FROM docs WHERE docs MATCH ? ORDER BY score LIMIT ?",
                    (weight, " OR ".join(f'"{word}"' for word in words), int(depth)),
                )
                out.writelines(
                    f"{query} Q0 {ids[rowid - 1]} {rank} {-score} fts5\n" for rank, (rowid, score) in enumerate(hits, 1)
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
