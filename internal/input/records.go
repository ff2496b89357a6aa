package input

import "github.com/assay-eval/assay/internal/record"

// Records reads the file as a table. It fills in o's Name and Warn. The Reader
// is valid until the File is closed.
func (f *File) Records(o record.Options) (record.Reader, error) {
	o.Name, o.Warn = f.Name, f.options.Warn
	return record.NewReader(f, o)
}
