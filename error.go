package assay

import "fmt"

// An InputError is a fault at a known place in a file.
type InputError struct {
	File string
	Line int    // from 1, or 0 when the fault is in the file as a whole
	Msg  string // what is wrong, and then what to do about it
}

// Error returns "file:line: message".
func (e *InputError) Error() string {
	switch {
	case e.Line == 0 && e.File == "":
		return e.Msg
	case e.Line == 0:
		return e.File + ": " + e.Msg
	case e.File == "":
		return fmt.Sprintf("line %d: %s", e.Line, e.Msg)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Msg)
}
