// Manpages writes a man page for assay and each of its commands.
//
//	go run ./scripts/manpages DIR VERSION
package main

import (
	"log"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/assay-eval/assay/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 3 {
		log.Fatal("usage: manpages DIR VERSION")
	}
	root := cli.Commands()
	quote(root)
	if err := doc.GenManTree(root, &doc.GenManHeader{Source: "Assay " + os.Args[2], Manual: "Assay"}, os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

// quote makes the help fit for a generator that reads it as Markdown.
func quote(cmd *cobra.Command) {
	plain := strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`, "`", "")
	cmd.DisableAutoGenTag = true
	cmd.Long = plain.Replace(cmd.Long)
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { f.Usage = plain.Replace(f.Usage) })
	for _, sub := range cmd.Commands() {
		quote(sub)
	}
}
