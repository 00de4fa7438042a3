package start

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/clitest"
)

// A line as typed, and as it is after a tab.
var completions = [][2]string{
	{"reprise cas", "reprise cassette"},
	{"reprise cassette pr", "reprise cassette prune"},
	{"reprise completion z", "reprise completion zsh"},
	{"reprise run flows --repl", "reprise run flows --replay"},
	{"reprise run --report ju", "reprise run --report junit"},
	{"reprise run --report=ta", "reprise run --report=tap"},
	{"reprise run --match sequence,b", "reprise run --match sequence,body"},
	{"reprise run -e ", "reprise run -e local"},
	{"reprise history --flow show --la", "reprise history --flow show --last"},
	{"reprise run --json flows/ex", "reprise run --json flows/example.yaml"},
	{"reprise run --env-file environments/l", "reprise run --env-file environments/local.yaml"},
	{"reprise init made -- flows/ex", "reprise init made -- flows/example.yaml"},
}

// Bash and zsh complete only at a terminal, which zsh's zpty gives them. Each
// line is typed with a tab, and then made the text of an echo.
const atTerminal = `
zmodload zsh/zpty
zpty shell $1
zpty -w shell $2'; echo RE""ADY'
zpty -r shell out '*READY*'
for line in $@[3,-1]; do
	zpty -w -n shell $line$'\t\x01echo >>completed "\x05"; echo DO""NE\n'
	zpty -r shell out '*DONE*'
done
zpty -d shell
cat completed
`

func TestCompletionInShells(t *testing.T) {
	var typed []string
	for _, c := range completions {
		typed = append(typed, c[0])
	}
	for shell, args := range map[string][]string{
		"bash": {"zsh", "-fc", atTerminal, "zsh", "bash --norc -i", `eval "$(reprise completion bash)"`},
		"zsh":  {"zsh", "-fc", atTerminal, "zsh", "zsh -fi", `bindkey -e; autoload compinit; compinit -uD; eval "$(reprise completion zsh)"`},
		"fish": {"fish", "--no-config", "-c", `reprise completion fish | source
			for line in $argv; echo (string replace -r '\S*$' '' -- $line)(complete -C $line | cut -f1); end`},
		"pwsh": {"pwsh", "-NoProfile", "-CommandWithArgs", `reprise completion powershell | Out-String | Invoke-Expression
			foreach ($line in $args) {
				$r = TabExpansion2 $line $line.Length
				$line.Substring(0, $r.ReplacementIndex) + ($r.CompletionMatches.CompletionText -replace '^\./')
			}`},
	} {
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			if _, err := exec.LookPath(shell); err != nil && shell == "pwsh" {
				t.Skip("pwsh is not on the PATH, and Debian has no package of it")
			}
			clitest.Need(t, shell, args[0], "timeout")
			p := newProject(t)
			env := []string{"TERM=xterm", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_ROOT=" + os.Getenv("DOTNET_ROOT")}
			got := strings.Split(strings.TrimSpace(p.run(env, "timeout", slices.Concat([]string{"120"}, args, typed)...)), "\n")
			for i, c := range completions {
				if i >= len(got) || strings.TrimSpace(got[i]) != c[1] {
					t.Errorf("%q did not become %q in:\n%s", c[0], c[1], strings.Join(got, "\n"))
				}
			}
			if _, err := os.Stat(filepath.Join(p.dir, "made")); err == nil {
				t.Error("completing ran the command")
			}
		})
	}
}
