// Package config finds a project's root, its config file and its environments.
package config

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/guard"
	"github.com/reprise/reprise/internal/masking"
	"github.com/reprise/reprise/internal/model"
	"github.com/reprise/reprise/internal/settings"
	"github.com/reprise/reprise/internal/yamlfile"
)

// MaxJobs is the most flows that may run at once.
const MaxJobs = 32

// A Config is a config file, with the defaults of Run and UI filled in.
type Config struct {
	File         string // absolute; "" if there is none
	Run          Run
	UI           UI
	HTTP         model.HTTP
	Proxy        *model.Text // reads only env.X; nil if unset
	TLS          TLS
	AllowedHosts guard.Hosts
	Replay       model.Replay
	Mask         masking.Rules
	Browser      string // the program; "" if unset
	Destinations []Destination
	Drift        Drift
	MCP          model.MCPSettings
}

// Run holds the defaults for the flags of the run command.
type Run struct {
	Env        string
	Report     []string // "junit", "tap", "html", "github"
	ReportFile string   // as typed, like the flag
	History    bool
	Mask       bool
	Jobs       int
	OpenAPI    []string // absolute
}

// UI holds the defaults for the flags of the ui command.
type UI struct {
	Port int
	Host string
	Open bool
}

// TLS holds the http.tls keys. A path is absolute, or "" if unset.
type TLS struct {
	CA, Cert, Key string
	Insecure      bool
}

// Load reads the project's reprise.yaml, or else the klaus.config.yaml nearest
// above cwd or at the root. With neither it returns the defaults. Its error is
// a [source.Problems].
func Load(project Project, cwd string) (*Config, error) {
	path, err := find(project.Root, cwd)
	if err != nil {
		return nil, err
	}
	c := &Config{
		File: path,
		Run:  Run{History: true, Mask: true, Jobs: 1},
		UI:   UI{Port: 4884, Host: "127.0.0.1", Open: true},
	}
	if path == "" {
		return c, nil
	}
	if err := checkTrust(path, cwd); err != nil {
		return nil, err
	}
	file := yamlfile.Read(path)
	if root := file.Root(); root.Kind() != yamlfile.Null || filepath.Base(path) == klausFileName {
		c.decode(root)
	}
	if err := file.Problems().Err(); err != nil {
		return nil, err
	}
	return c, nil
}

func find(root, cwd string) (string, error) {
	if exists(root, FileName) {
		return filepath.Join(root, FileName), nil
	}
	// To pass over it in silence would be to drop its guard and its masks.
	if exists(root, "reprise.yml") {
		return "", problem(filepath.Join(root, "reprise.yml"), "the config file must be named "+FileName, "rename it")
	}
	for _, dir := range append(upward(cwd), root) {
		if exists(dir, klausFileName) {
			return filepath.Join(dir, klausFileName), nil
		}
	}
	return "", nil
}

func (c *Config) decode(root *yamlfile.Node) {
	top := root.Map("run", "ui", "http", "guard", "replay", "mask", "browser", "mcp", "destinations", "drift")
	c.Run.decode(top.Get("run"), filepath.Dir(c.File))
	c.UI.decode(top.Get("ui"))
	var http yamlfile.Map
	c.HTTP, http = settings.HTTP(top.Get("http"), "proxy", "tls")
	c.Proxy = decodeProxy(http.Get("proxy"))
	c.TLS = decodeTLS(http.Get("tls"), filepath.Dir(c.File))
	c.AllowedHosts = decodeHosts(top.Get("guard").Map("allowedHosts").Lookup("allowedHosts"))
	c.Replay = settings.Replay(top.Get("replay"))
	c.Mask = decodeMask(top.Get("mask"))
	c.Browser = decodeBrowser(top.Get("browser"), filepath.Dir(c.File))
	c.Destinations = decodeDestinations(top.Get("destinations"))
	c.Drift = decodeDrift(top.Get("drift"), filepath.Dir(c.File))
	c.MCP = decodeMCP(top.Get("mcp"), filepath.Dir(c.File))
}

func (r *Run) decode(n *yamlfile.Node, dir string) {
	m := n.Map("env", "report", "reportFile", "history", "mask", "jobs", "openapi")
	specs := []*yamlfile.Node{m.Get("openapi")}
	if specs[0].Kind() == yamlfile.List {
		specs = specs[0].Items()
	}
	for _, spec := range specs {
		if path, ok := spec.NonEmpty(); ok {
			r.OpenAPI = append(r.OpenAPI, absolute(path, dir))
		}
	}
	r.Env, _ = m.Get("env").NonEmpty()
	r.Report = decodeReports(m.Get("report"))
	r.ReportFile, _ = m.Get("reportFile").NonEmpty()
	if history, ok := m.Get("history").Bool(); ok {
		r.History = history
	}
	if masked, ok := m.Get("mask").Bool(); ok {
		r.Mask = masked
	}
	if jobs, ok := m.Get("jobs").Int(1, MaxJobs); ok {
		r.Jobs = jobs
	}
}

func decodeReports(n *yamlfile.Node) []string {
	var names, formats []string
	if n.Kind() == yamlfile.List {
		names = n.Strings()
	} else if list, ok := n.NonEmpty(); ok {
		names = strings.Split(list, ",")
	}
	for _, name := range names {
		switch name = strings.TrimSpace(name); {
		case slices.Contains(formats, name):
			n.Report("the "+name+" report is named twice", "")
		case name == "junit", name == "tap", name == "html", name == "github":
			formats = append(formats, name)
		default:
			n.Report("unknown report "+yamlfile.Quote(name), "use junit, tap, html or github")
		}
	}
	return formats
}

func (u *UI) decode(n *yamlfile.Node) {
	m := n.Map("port", "host", "open")
	if port, ok := m.Get("port").Int(1, 65535); ok {
		u.Port = port
	}
	if host, ok := m.Get("host").NonEmpty(); ok {
		u.Host = host
	}
	if open, ok := m.Get("open").Bool(); ok {
		u.Open = open
	}
}
