package format

import (
	"bufio"

	"github.com/assay-eval/assay/internal/record"
)

func (s *source) useDocument(*bufio.Reader, string) (bool, error) { return false, nil }

func (s *source) addCollection(base row, docs record.Cell, add func(row) error) error {
	for _, base.doc = range docs.Strings() {
		if err := add(base); err != nil {
			return err
		}
	}
	return nil
}
