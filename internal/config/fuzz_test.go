package config

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/fuzztest"
)

func FuzzLoad(f *testing.F) {
	f.Add("run: {env: a, report: 'junit,tap', jobs: 2, mask: false}\nui: {port: 1, host: h}\nbrowser: {path: ./b}\nreplay: {match: [body], ignoreQuery: [a]}\n")
	f.Add("http: {proxy: 'http://{{env.P}}', tls: {cert: a, key: b}, auth: {basic: {username: a, password: b}}, maxRedirects: 1}\n")
	f.Add("guard: {allowedHosts: ['*.a.test:80', '[::1]', é.test]}\nmask: {fields: [a], patterns: ['/(\\w+)'], keep: [b]}\n")
	f.Add("mcp: {servers: {a: {command: [a, '{{env.B}}'], env: {C: d}}, b: {url: 'http://a.test', headers: {a: b}}}, scrubFields: [a]}\n")
	f.Add("destinations: {a: {url: 'http://a.test', type: local, headers: {a: b}}}\ndrift:\n  ignore: [$.a]\n  user: {whoami: /me, id: $.a}\n" +
		"  login: {flow: a.yaml, headers: {a: '{{b}}'}}\n  checkpoint: {take: [a], restore: [b]}\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		fuzztest.Write(t, filepath.Join(dir, FileName), text)
		c, err := Load(Project{Root: dir}, dir)
		if fuzztest.Placed(t, err, text); err != nil {
			return
		}
		if c.Run.Jobs < 1 || c.Run.Jobs > MaxJobs || slices.Contains(c.Mask.Patterns, nil) || slices.Contains(c.Drift.Ignore, nil) {
			t.Fatalf("it loads as %+v", c)
		}
	})
}
