// Package format reads and writes runs and judgments as text.
package format
