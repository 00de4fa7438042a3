//go:build !unix

package config

import "io/fs"

// distrust finds no fault where a file's mode does not say who can write it.
func distrust(fs.FileInfo) string { return "" }
