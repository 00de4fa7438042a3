package child

import (
	_ "embed" // for the preload script
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed preload.cjs
var preload []byte

// Environment returns environ changed so that common HTTP clients use the proxy
// and trust the certificate. It writes the files that this names into dir.
func Environment(environ []string, proxyURL string, certificate []byte, dir string) ([]string, error) {
	caFile, preloadFile := filepath.Join(dir, "ca.pem"), filepath.Join(dir, "preload.cjs")
	if err := errors.Join(os.WriteFile(caFile, certificate, 0o600), os.WriteFile(preloadFile, preload, 0o600)); err != nil {
		return nil, err
	}
	nodeOptions := `--require "` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(preloadFile) + `"`
	environ = slices.DeleteFunc(slices.Clone(environ), func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		if name == "NODE_OPTIONS" {
			nodeOptions += " " + value
		}
		// The preloaded script does the job of NODE_USE_ENV_PROXY, on every release.
		return slices.Contains([]string{"NO_PROXY", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NODE_USE_ENV_PROXY"}, strings.ToUpper(name))
	})
	// Of two settings of one name, os/exec keeps the last.
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"} {
		environ = append(environ, name+"="+proxyURL)
	}
	for _, name := range []string{
		"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS",
		"GIT_SSL_CAINFO", "AWS_CA_BUNDLE", "CARGO_HTTP_CAINFO", "DENO_CERT", "PIP_CERT",
	} {
		environ = append(environ, name+"="+caFile)
	}
	return append(environ, "NODE_OPTIONS="+nodeOptions), nil
}
