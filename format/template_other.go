//go:build !amd64

package format

var useVectors = false

// vectorLines leaves every line to [lineScan.line].
func (s *lineScan) vectorLines() {}
