package index

import (
	"iter"

	"github.com/assay-eval/assay/internal/corpus"
)

// readAhead yields what docs does, but reads it on another goroutine, so that a
// corpus is decompressed and parsed while SQLite is busy. That goroutine is done
// by the time the sequence ends.
func readAhead(docs iter.Seq2[corpus.Document, error]) iter.Seq2[corpus.Document, error] {
	const chunkDocuments, chunkBytes = 256, 256 << 10
	return func(yield func(corpus.Document, error) bool) {
		chunks, stop := make(chan []corpus.Document, 2), make(chan struct{})
		var failure error // set before chunks is closed
		go func() {
			defer close(chunks)
			var chunk []corpus.Document
			size := 0
			for doc, err := range docs {
				if failure = err; err != nil {
					return
				}
				chunk = append(chunk, doc)
				if size += textBytes(doc); len(chunk) < chunkDocuments && size < chunkBytes {
					continue
				}
				select {
				case chunks <- chunk:
					chunk, size = nil, 0
				case <-stop:
					return
				}
			}
			chunks <- chunk
		}()
		defer func() {
			close(stop)
			for range chunks { //nolint:revive // this waits for the reader to let go of its file
			}
		}()

		for chunk := range chunks {
			for _, doc := range chunk {
				if !yield(doc, nil) {
					return
				}
			}
		}
		if failure != nil {
			yield(corpus.Document{}, failure)
		}
	}
}

func textBytes(doc corpus.Document) int {
	size := 0
	for _, text := range doc.Fields {
		size += len(text)
	}
	return size
}
