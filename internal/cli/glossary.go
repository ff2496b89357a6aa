package cli

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"
)

// pageWidth is the number of columns that help is wrapped to.
const pageWidth = 100

// extendHelp prints more after a command's help. The text is made only when
// help is asked for, so it costs other uses nothing.
func extendHelp(cmd *cobra.Command, more func() string) {
	cmd.SetHelpFunc(func(cmd *cobra.Command, args []string) {
		cmd.Root().HelpFunc()(cmd, args)
		fmt.Fprint(cmd.OutOrStdout(), "\n"+more())
	})
}

// glossary lays out terms and their meanings as a section of help.
func glossary(title string, terms [][2]string) string {
	indent := 0
	for _, term := range terms {
		indent = max(indent, len(term[0])+3)
	}
	var b strings.Builder
	b.WriteString(title + ":\n")
	for _, term := range terms {
		line := fmt.Sprintf("  %-*s", indent-2, term[0])
		for word := range strings.FieldsSeq(term[1]) {
			if utf8.RuneCountInString(line+word) >= pageWidth {
				b.WriteString(line + "\n")
				line = strings.Repeat(" ", indent)
			}
			line += " " + word
		}
		b.WriteString(line + "\n")
	}
	return b.String()
}
