name: released
corpus: {path: corpus.jsonl, id: id, fields: [title, text]}
queries: queries.jsonl
judgments: qrels.txt
measures: [RR, P@1]
depth: 10
history: history.jsonl
systems:
  - {name: plain, bm25: {}}
  - {name: saved, run: saved.trec}
  - {name: both, fuse: {of: [plain, saved], method: rrf, rrf_k: 60, weights: [1, 2]}}
vectors:
  - {name: traffic, real: real.csv, synthetic: synthetic.csv, k: 1}
gates:
  - {system: saved, measure: RR, min: 0.5}
  - {vectors: traffic, measure: any_ball_precision, min: 0.7}
