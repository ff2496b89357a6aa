// Manpages writes a man page for assay and each of its commands.
//
//	go run ./scripts/manpages DIR VERSION
package main

import (
	"cmp"
	"fmt"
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
	if err := write(os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func write(dir, version string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root := cli.Commands()
	pages := map[*cobra.Command]string{}
	walk(root, func(cmd *cobra.Command) { pages[cmd] = markdown(cmd) })
	// Cobra would list a flag with its zero value, and not with what it takes.
	walk(root, func(cmd *cobra.Command) {
		cmd.Long, cmd.DisableAutoGenTag = pages[cmd], true
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) { f.Hidden = true })
	})
	return doc.GenManTree(root, &doc.GenManHeader{Source: "Assay " + version, Manual: "Assay"}, dir)
}

func walk(cmd *cobra.Command, visit func(*cobra.Command)) {
	visit(cmd)
	for _, sub := range cmd.Commands() {
		walk(sub, visit)
	}
}

// markdown returns all of a command's help but the examples, in the form that the
// generator reads.
func markdown(cmd *cobra.Command) string {
	plain := strings.NewReplacer(`\`, `\\`, "*", `\*`, "<", `\<`)
	var page, help strings.Builder
	verbatim := func(text string) { fmt.Fprintf(&page, "```\n%s\n```\n\n", strings.TrimRight(text, "\n")) }
	for paragraph := range strings.SplitSeq(cmp.Or(cmd.Long, cmd.Short), "\n\n") {
		if strings.HasPrefix(paragraph, " ") {
			verbatim(paragraph)
		} else {
			page.WriteString(plain.Replace(paragraph) + "\n\n")
		}
	}
	if cmd.HasAvailableSubCommands() {
		page.WriteString("# COMMANDS\n")
		for _, sub := range cmd.Commands() {
			fmt.Fprintf(&page, "**%s**\n: %s\n\n", sub.Name(), plain.Replace(sub.Short))
		}
	}
	page.WriteString("# OPTIONS\n")
	cmd.InitDefaultHelpFlag() // which adds the inherited ones too
	cmd.InitDefaultVersionFlag()
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		one := pflag.NewFlagSet("", pflag.ContinueOnError)
		one.AddFlag(f)
		if name, usage, ok := strings.Cut(strings.TrimSpace(one.FlagUsages()), "   "); ok {
			fmt.Fprintf(&page, "**%s**\n: %s\n\n", plain.Replace(name), plain.Replace(usage))
		}
	})

	cmd.SetOut(&help)
	cmd.HelpFunc()(cmd, nil)
	if _, glossaries, _ := strings.Cut(help.String(), cmd.UsageString()); strings.TrimSpace(glossaries) != "" {
		page.WriteString("# TERMS\n")
		verbatim(strings.TrimSpace(glossaries))
	}
	return page.String()
}
