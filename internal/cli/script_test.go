package cli

import (
	"context"
	"encoding/json"
	"flag"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with")

// TestScripts runs the scripts in testdata/script. Besides testscript's own
// commands they have:
//
//	[!] assay ARG...     run a command in process; "!" expects exit status 2
//	gated ARG...         the same, expecting exit status 1
//	json PATH WANT [TOL] check a value of the JSON on stdout
//	pipe FILE            give FILE to the next command as standard input
//
// The condition [refdata] holds when $REFDATA names the reference data.
func TestScripts(t *testing.T) {
	refData := os.Getenv("ASSAY_REFDATA")
	testscript.RunT(serial{t}, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REFDATA", refData)
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "refdata" && refData != "", nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"assay": func(ts *testscript.TestScript, neg bool, args []string) {
				if neg {
					runInScript(ts, exitError, args)
				} else {
					runInScript(ts, exitDone, args)
				}
			},
			"gated": func(ts *testscript.TestScript, _ bool, args []string) { runInScript(ts, exitGateFailed, args) },
			"pipe":  func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv("PIPE", ts.ReadFile(args[0])) },
			"json":  checkJSON,
		},
	})
}

// serial runs scripts one at a time, because each changes the process's folder.
type serial struct{ *testing.T }

func (serial) Parallel()     {}
func (serial) Verbose() bool { return testing.Verbose() }

func (s serial) Run(name string, f func(testscript.T)) {
	s.T.Run(name, func(t *testing.T) {
		t.Chdir(".") // and back again when the script ends
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		f(serial{t})
	})
}

func runInScript(ts *testscript.TestScript, want int, args []string) {
	stdin := strings.NewReader(ts.Getenv("PIPE"))
	ts.Setenv("PIPE", "")
	home, err := os.Getwd()
	ts.Check(err)
	ts.Check(os.Chdir(ts.MkAbs(".")))
	defer func() { ts.Check(os.Chdir(home)) }()
	if got := Main(context.Background(), args, stdin, ts.Stdout(), ts.Stderr()); got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// checkJSON follows a path such as runs/0/mean/AP, in which "#" is the length
// of an array or object. Numbers must agree within the tolerance, 5e-5 by
// default; anything else is compared as text, or as JSON.
func checkJSON(ts *testscript.TestScript, neg bool, args []string) {
	var got any
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &got))
	for key := range strings.SplitSeq(args[0], "/") {
		got = member(ts, got, key)
	}
	var equal bool
	switch v := got.(type) {
	case float64:
		want, err := strconv.ParseFloat(args[1], 64)
		tolerance := 5e-5
		if len(args) > 2 && err == nil {
			tolerance, err = strconv.ParseFloat(args[2], 64)
		}
		equal = err == nil && math.Abs(v-want) <= tolerance
	case string:
		equal = v == args[1]
	default:
		text, err := json.Marshal(v)
		equal = err == nil && string(text) == args[1]
	}
	if equal == neg {
		ts.Fatalf("%s is %v", args[0], got)
	}
}

func member(ts *testscript.TestScript, v any, key string) any {
	switch v := v.(type) {
	case map[string]any:
		if key == "#" {
			return float64(len(v))
		}
		if m, ok := v[key]; ok {
			return m
		}
	case []any:
		if key == "#" {
			return float64(len(v))
		}
		if i, err := strconv.Atoi(key); err == nil && i < len(v) {
			return v[i]
		}
	}
	ts.Fatalf("the JSON has no %q there", key)
	return nil
}
